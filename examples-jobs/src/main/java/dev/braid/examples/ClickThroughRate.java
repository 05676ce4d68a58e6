package dev.braid.examples;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.join.OutputTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.jspecify.annotations.Nullable;

/**
 * The share of each campaign's impressions that were clicked within ten minutes, by the hour in which they were shown.
 *
 * <p>A left join would count an impression once for each click. {@code oneToOne()} pairs it with its first, and frees
 * both rows at once.
 */
public final class ClickThroughRate {
    private static final Duration DISORDER = Duration.ofSeconds(5);
    private static final Duration HOUR = Duration.ofHours(1);

    private ClickThroughRate() {}

    public record Impression(long id, String campaign, Instant shownAt) {}

    public record Click(long impressionId, Instant clickedAt) {}

    public record Rate(String campaign, Instant hour, long impressions, long clicked, double rate) {
        static Rate of(Impression impression, @Nullable Click click) {
            int clicked = click == null ? 0 : 1;
            return new Rate(
                    impression.campaign(), impression.shownAt().truncatedTo(ChronoUnit.HOURS), 1, clicked, clicked);
        }

        Rate plus(Rate other) {
            long shown = impressions + other.impressions;
            return new Rate(campaign, hour, shown, clicked + other.clicked, (double) (clicked + other.clicked) / shown);
        }
    }

    public static void define(Topics topics) {
        DataStream<Impression> impressions =
                topics.events("impressions", Impression.class, "shown_at", Impression::shownAt, DISORDER);
        DataStream<Click> clicks = topics.events("clicks", Click.class, "clicked_at", Click::clickedAt, DISORDER);

        JoinResult<Impression, Click, Rate> joined = IntervalJoin.of(impressions, clicks)
                .on(Impression::id, Click::impressionId)
                .between(Duration.ZERO, Duration.ofMinutes(10))
                .oneToOne()
                .outputTime(OutputTime.LEFT) // A click counts for the hour of its impression.
                .uid("impression-clicks")
                .left(Rate::of);
        DataStream<Rate> rates = joined.output()
                .keyBy(Rate::campaign)
                .window(TumblingEventTimeWindows.of(HOUR))
                .reduce(Rate::plus)
                .uid("hourly-rates");

        topics.write("click-rates", Rate.class, rates);
        topics.write("impressions-read-late", Impression.class, joined.lateLeft());
        topics.write("clicks-read-late", Click.class, joined.lateRight());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Click-through rate", args, ClickThroughRate::define);
    }
}

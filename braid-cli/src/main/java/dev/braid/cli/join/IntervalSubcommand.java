package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Result;
import dev.braid.cli.run.Spans;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinType;
import dev.braid.join.Pick;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "interval",
        description = "Pair each left row with the right rows of its key that are near it in time.",
        footer = {
            "",
            "Example: orders not paid within 15 minutes",
            "  braid join interval --left orders.csv --right payments.jsonl --on id=order_id \\",
            "      --left-time placed_at --right-time paid_at --between=0,15m --type anti"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class IntervalSubcommand extends JoinSubcommand {
    @Option(
            names = "--between",
            required = true,
            paramLabel = "LOWER,UPPER",
            converter = BoundsConverter.class,
            description = "The right time less the left time, ends included, such as -5m,2h. Units: ms, s, m, h, d.")
    private Bounds between;

    @Option(
            names = "--pick",
            paramLabel = "WHICH",
            converter = PickConverter.class,
            description = "Give each left row only its first, last or nearest partner in time.")
    private @Nullable Pick pick;

    @Mixin
    private ExplainOptions explain;

    IntervalSubcommand(Console console) {
        super(console);
    }

    @Override
    Map<String, String> settings(JoinType type, SideOptions left, SideOptions right) {
        if (pick != null && type != JoinType.INNER && type != JoinType.LEFT) {
            throw new IllegalArgumentException("--pick gives each left row one partner, so the type is inner or left;"
                    + " for --type " + JoinTypes.text(type) + " leave --pick out");
        }
        return Map.of(
                "--between",
                spelled(between.lower()) + "," + spelled(between.upper()),
                "--pick",
                pick == null ? "" : pick.name().toLowerCase(Locale.ROOT),
                "--explain",
                spelled(explain.margin(type, between.width())));
    }

    @Override
    DataStream<Result> join(Inputs inputs, JoinType type) {
        var join = JoinSubcommand.<IntervalJoin<JsonRecord, JsonRecord>>streams(inputs, IntervalJoin::of)
                .between(between.lower(), between.upper());
        if (pick != null) {
            join.pick(pick).tieBreak((one, other) -> one.toString().compareTo(other.toString()));
        }
        return JoinTypes.results(type, join, inputs, explain.margin(type, between.width()));
    }

    record Bounds(Duration lower, Duration upper) {
        Duration width() {
            return Duration.ofMillis(Times.minus(upper.toMillis(), lower.toMillis()));
        }
    }

    static final class PickConverter implements ITypeConverter<Pick> {
        @Override
        public Pick convert(String text) {
            return Arrays.stream(Pick.values())
                    .filter(pick -> pick.name().equalsIgnoreCase(text))
                    .findAny()
                    .orElseThrow(() -> new TypeConversionException("'" + text + "' is not first, last or nearest"));
        }
    }

    static final class BoundsConverter implements ITypeConverter<Bounds> {
        @Override
        public Bounds convert(String text) {
            String[] ends = text.split(",", -1);
            if (ends.length != 2) {
                throw new TypeConversionException("'" + text + "' is not two durations, such as -5m,2h");
            }
            Bounds bounds = new Bounds(Spans.parse(ends[0]), Spans.parse(ends[1]));
            if (bounds.lower().compareTo(bounds.upper()) > 0) {
                throw new TypeConversionException(
                        "lower bound " + ends[0] + " is after upper bound " + ends[1] + "; swap them");
            }
            return bounds;
        }
    }
}

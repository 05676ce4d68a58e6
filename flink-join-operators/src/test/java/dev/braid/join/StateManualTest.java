package dev.braid.join;

import static dev.braid.join.UnstartedJobs.sinksOf;
import static dev.braid.join.UnstartedJobs.sourceOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import dev.braid.ttl.Retention;
import dev.braid.ttl.StateSize;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/state.md. */
class StateManualTest {
    private static final long DAY = Duration.ofDays(1).toMillis();

    public record Offer(String id) {}

    public record Acceptance(String offerId) {}

    @Test
    void theJobBuilds() {
        var env = StreamExecutionEnvironment.createLocalEnvironment(1);
        var offerSource = sourceOf(Offer.class);
        var acceptanceSource = sourceOf(Acceptance.class);
        WatermarkStrategy<Offer> offerTimes = WatermarkStrategy.forMonotonousTimestamps();
        WatermarkStrategy<Acceptance> acceptanceTimes = WatermarkStrategy.forMonotonousTimestamps();
        DataStream<Offer> offers = env.fromSource(offerSource, offerTimes, "offers");
        DataStream<Acceptance> acceptances = env.fromSource(acceptanceSource, acceptanceTimes, "acceptances");
        var deals = join(offers, acceptances);
        deals.output().print();

        assertThat(sinksOf(env)).isOne();
    }

    @Test
    void anOfferThatIsStillStoredDoesNotMatchAfterItsTtl() {
        try (var join = JoinDriver.start(
                TypeInformation.of(Offer.class),
                TypeInformation.of(Acceptance.class),
                DriverOptions.defaults(),
                StateManualTest::join)) {
            join.left(new Offer("a"), 0).left(new Offer("b"), 0).expect();
            assertThat(rowsHeld(join)).isEqualTo(2);
            join.right(new Acceptance("a"), 6 * DAY).expect("a accepted");
            assertThat(rowsHeld(join)).isEqualTo(3);
            join.right(new Acceptance("b"), 8 * DAY).expect();
            assertThat(rowsHeld(join)).isEqualTo(4);
            join.watermark(9 * DAY).expect();
            assertThat(rowsHeld(join)).isZero();
        }
    }

    @Test
    void javaGivesTheEstimateThatTheCommandShows() {
        StateSize.Input side = StateSize.Input.of(5_000, 200).withDisorder(Duration.ofSeconds(5));
        StateSize size = StateSize.ofIntervalJoin(side, side, Duration.ZERO, Duration.ofMinutes(15), Duration.ZERO);
        long managedMemory = size.dividedAmong(2).managedMemoryBytes();

        assertThat(Path.of("../docs/state.md"))
                .content()
                .contains(String.format(Locale.ROOT, "%,d", size.rows()))
                .contains(" " + (long) Math.ceil(managedMemory / 1024.0 / 1024) + "mb ");
    }

    private static JoinResult<Offer, Acceptance, String> join(
            DataStream<Offer> offers, DataStream<Acceptance> acceptances) {
        JoinResult<Offer, Acceptance, String> deals = UnboundedJoin.of(offers, acceptances)
                .on(Offer::id, Acceptance::offerId)
                .retainLeft(Retention.eventTime(Duration.ofDays(7)))
                .retainRight(Retention.eventTime(Duration.ofHours(1)))
                .uid("deals")
                .inner((offer, acceptance) -> offer.id() + " accepted");
        return deals;
    }

    private static long rowsHeld(JoinDriver<?, ?, ?> join) {
        return join.metric("left.rowsHeld") + join.metric("right.rowsHeld");
    }
}

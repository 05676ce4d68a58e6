package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example of the manual, and the edges that the property test does not reach. */
public class BusinessTimeTest {
    public record Payment(String currency, LocalDate bookedOn) {}

    public record Rate(LocalDate validFrom, String euros) {}

    private static final Inlet<Payment> PAYMENTS = new Inlet<>("payments", TypeInformation.of(Payment.class));
    private static final Inlet<Change<String, Rate>> RATES =
            new Inlet<>("rates", Change.type(Types.STRING, TypeInformation.of(Rate.class)));
    private static final Outlet<String> OUT = new Outlet<>("out");

    private interface Pricing
            extends BiFunction<DataStream<Payment>, ChangelogTable<String, Rate>, EnrichmentResult<Payment, String>> {}

    private static EnrichmentResult<Payment, String> asInTheManual(
            DataStream<Payment> payments, ChangelogTable<String, Rate> rates) {
        return TemporalJoin.of(payments, rates)
                .on(Payment::currency)
                .validAt(Payment::bookedOn, Rate::validFrom, Duration.ofDays(30))
                .uid("pricing")
                .leftWithReason((payment, rate, miss) -> rate == null ? miss.name() : rate.euros());
    }

    @Test
    void aCorrectionHoldsFromItsPublicationAndTheWatermarkDoesNotTrail() {
        try (var job = start(BusinessTimeTest::asInTheManual)) {
            job.send(RATES, rate(10, "first"), noon(9)).send(RATES, rate(12, "next"), noon(9));
            job.send(RATES, rate(10, "corrected"), noon(14));
            job.send(PAYMENTS, booked(11), noon(13)).send(PAYMENTS, booked(11), noon(15));
            job.send(PAYMENTS, booked(12), noon(16)).send(PAYMENTS, booked(9), noon(17));
            job.send(PAYMENTS, new Payment("usd", null), noon(18));

            assertThat(close(job, 19))
                    .containsExactlyInAnyOrder("first", "corrected", "next", "NO_VERSION_YET", "NULL_KEY");
            assertThat(job.outputWatermark(OUT)).isEqualTo(noon(19) - 1);
        }
    }

    @Test
    void aSnapshotMayHoldSeveralVersionsOfAKeyAndOneThatHasAlwaysBeenValid() {
        try (var job = start(BusinessTimeTest::asInTheManual)) {
            job.sendUntimed(RATES, rate(12, "new").asSnapshot());
            job.sendUntimed(RATES, Change.upsert("usd", new Rate(null, "old")).asSnapshot());
            job.send(RATES, Change.upsert("usd", new Rate(LocalDate.MAX, "never")), noon(1));
            job.send(PAYMENTS, booked(11), noon(13)).send(PAYMENTS, booked(12), noon(14));

            assertThat(close(job, 15)).containsExactly("old", "new");
        }
    }

    @Test
    void aFactBeyondTheLookBackStopsTheJob() {
        try (var job = start(BusinessTimeTest::asInTheManual)) {
            job.send(PAYMENTS, booked(1), noon(31));

            assertThatThrownBy(() -> close(job, 32)).hasStackTraceContaining("more than the look back of 30d");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFactThatCompactionMayHaveRobbedOfItsVersionStopsTheJob(boolean lookup) {
        Pricing lookingUp = (payments, rates) -> LookupJoin.of(payments, rates)
                .on(Payment::currency)
                .validAt(Payment::bookedOn, Rate::validFrom, Duration.ofDays(30))
                .uid("pricing")
                .inner((payment, rate) -> rate.euros());
        try (var job = start(lookup ? lookingUp : BusinessTimeTest::asInTheManual)) {
            job.send(RATES, rate(3, "correction").afterGap(), noon(9));
            job.send(RATES, rate(10, "whole").afterGap(), noon(10));
            job.send(PAYMENTS, booked(10), noon(11));
            assertThat(close(job, 12)).containsExactly("whole");

            assertThatThrownBy(() -> close(job.send(PAYMENTS, booked(8), noon(13)), 14))
                    .hasStackTraceContaining("compaction may have removed");
        }
    }

    @Test
    void aRestoreMayShortenTheLookBackButNotLengthenIt() {
        try (var job = start(lookingBack(ChronoUnit.FOREVER.getDuration()))) {
            job.send(RATES, rate(1, "old"), noon(1)).send(RATES, rate(2, "new"), noon(2));
            close(job, 20);
            assertThat(job.metric("pricing", "braid.table.rowsHeld")).containsExactly(2L);

            close(job.upgrade(wired(lookingBack(Duration.ofDays(5)))), 21);
            assertThat(job.metric("pricing", "braid.table.rowsHeld")).containsExactly(1L);
            assertThatThrownBy(() -> job.upgrade(wired(BusinessTimeTest::asInTheManual)))
                    .hasStackTraceContaining("a look back of 5d");
        }
    }

    @Test
    void aColumnThatIsNoTimeAndABroadcastAreRefused() {
        Pricing ofText = (payments, rates) -> LookupJoin.of(payments, rates)
                .on(Payment::currency)
                .validAt(Payment::currency, Rate::euros, Duration.ZERO)
                .uid("pricing")
                .inner((payment, rate) -> rate.euros());
        try (var job = start(ofText)) {
            assertThatThrownBy(() -> job.sendUntimed(RATES, rate(1, "1.1"))).hasStackTraceContaining("the String");
        }
        Pricing broadcast = (payments, rates) -> LookupJoin.of(payments, rates)
                .on(Payment::currency)
                .validAt(Payment::bookedOn, Rate::validFrom, Duration.ZERO)
                .broadcast(10)
                .uid("pricing")
                .inner((payment, rate) -> rate.euros());
        assertThatThrownBy(() -> start(broadcast)).hasStackTraceContaining("drop broadcast()");
    }

    private static Pricing lookingBack(Duration span) {
        return (payments, rates) -> TemporalJoin.of(payments, rates)
                .on(Payment::currency)
                .validAt(Payment::bookedOn, Rate::validFrom, span)
                .uid("pricing")
                .inner((payment, rate) -> rate.euros());
    }

    private static PipelineDriver start(Pricing pricing) {
        return PipelineDriver.start(DriverOptions.defaults(), wired(pricing));
    }

    private static Consumer<Wiring> wired(Pricing pricing) {
        return wiring -> {
            var rates = ChangelogTable.fromChanges(wiring.input(RATES))
                    .keepForever()
                    .uid("rates");
            wiring.output(OUT, pricing.apply(wiring.input(PAYMENTS), rates).output());
        };
    }

    private static List<String> close(PipelineDriver job, int day) {
        job.watermark(RATES, noon(day)).watermark(PAYMENTS, noon(day));
        return job.take(OUT).stream().map(Emitted::value).toList();
    }

    private static Change<String, Rate> rate(int day, String euros) {
        return Change.upsert("usd", new Rate(LocalDate.of(2024, 1, day), euros));
    }

    private static Payment booked(int day) {
        return new Payment("usd", LocalDate.of(2024, 1, day));
    }

    private static long noon(int day) {
        return Instant.parse("2023-12-31T12:00:00Z").plus(Duration.ofDays(day)).toEpochMilli();
    }
}

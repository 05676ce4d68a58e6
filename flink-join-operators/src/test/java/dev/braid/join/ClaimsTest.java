package dev.braid.join;

import static dev.braid.join.Enriching.explained;
import static dev.braid.join.Enriching.forever;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Wording;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.ChangelogTable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A row is set aside only where the job reads it, or once the user has said that counting is enough. */
class ClaimsTest {
    private static final Inlet<String> LEFT = new Inlet<>("left", Types.STRING);
    private static final Inlet<String> RIGHT = new Inlet<>("right", Types.STRING);
    private static final Outlet<String> ASIDE = new Outlet<>("aside");

    @Test
    void aLateRowThatNobodyReadsStopsTheJobAndIsNamed() {
        try (var job = closedThrough100(job(join -> join, (wiring, result) -> {}))) {
            assertThatThrownBy(() -> job.send(RIGHT, "x\u001b[2J", 100))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll(
                            "\"join\"",
                            "right row at 1970-01-01T00:00:00.100Z",
                            "The row is x?[2J",
                            "lateRight()",
                            "dropLate()");
        }
    }

    @Test
    void askingForTheLateOutputWithoutReadingItClaimsNothing() {
        try (var job = closedThrough100(job(join -> join, (wiring, result) -> result.lateLeft()))) {
            assertThatThrownBy(() -> job.send(LEFT, "a", 5)).isInstanceOf(JobStoppedException.class);
        }
    }

    @Test
    void readingOneSidesLateRowsDoesNotClaimTheOthers() {
        try (var job =
                closedThrough100(job(join -> join, (wiring, result) -> wiring.output(ASIDE, result.lateLeft())))) {
            assertThat(job.send(LEFT, "a", 5).take(ASIDE))
                    .extracting(Emitted::value)
                    .containsExactly("a");
            assertThatThrownBy(() -> job.send(RIGHT, "x", 5)).hasMessageContaining("lateRight()");
        }
    }

    @Test
    void dropLateCountsThem() {
        try (var job = closedThrough100(job(IntervalJoin::dropLate, (wiring, result) -> {}))) {
            job.send(LEFT, "a", 5).send(LEFT, "b", 6);
            assertThat(job.metric(Words.UID, "braid.left.rowsLate")).containsExactly(2L);
        }
    }

    @Test
    void dropLateAndFailOnLateContradictEachOther() {
        assertThatThrownBy(() -> closedThrough100(job(join -> join.dropLate().failOnLate(), (wiring, result) -> {})))
                .hasMessageContaining("contradict");
    }

    @Test
    void anOverflowThatNobodyReadsStopsTheJobUnlessItIsToBeDropped() {
        try (var job = closedThrough100(job(join -> join.maxRowsPerKey(1, Overflow.DIVERT), (wiring, result) -> {}))) {
            assertThatThrownBy(() -> job.send(LEFT, "a", 200).send(LEFT, "b", 200))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll("no room for b", "overflowLeft()", "Overflow.DROP");
        }
        try (var job = closedThrough100(job(join -> join.maxRowsPerKey(1, Overflow.DROP), (wiring, result) -> {}))) {
            job.send(LEFT, "a", 200).send(LEFT, "b", 200);
            assertThat(job.metric(Words.UID, "braid.left.rowsOverflowed")).containsExactly(1L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"temporal", "lookup", "broadcast"})
    void aLateFactStopsTheJobAndALateChangeIsApplied(String kind) {
        try (var job = PipelineDriver.start(STEADY, wiring -> {
            var facts = wiring.input(Enriching.FACTS);
            var table = forever(ChangelogTable.fromChanges(wiring.input(Enriching.TABLE)));
            var result = switch (kind) {
                case "temporal" -> explained(TemporalJoin.of(facts, table));
                case "lookup" -> explained(LookupJoin.of(facts, table));
                default -> explained(LookupJoin.of(facts, table).broadcast(10));
            };
            wiring.output(Enriching.OUT, result.output());
        })) {
            job.watermark(Enriching.TABLE, 1_000).watermark(Enriching.FACTS, 101);
            job.send(Enriching.TABLE, Enriching.row("v"), 5).send(Enriching.FACTS, "p", 200);
            assertThat(job.take(Enriching.OUT)).extracting(Emitted::value).containsExactly("(p,v)");
            assertThatThrownBy(() -> job.send(Enriching.FACTS, "q", 100))
                    .isInstanceOf(JobStoppedException.class)
                    .hasMessageContainingAll("The row is q", "the join's late()");
        }
    }

    @ParameterizedTest
    @CsvSource({"SQL_JOB, SqlJob's late()", "JOIN_COMMAND, --late FILE", "SQL_COMMAND, --drop-late"})
    void theRemedyIsInTheWordsOfTheInterface(Wording wording, String remedy) {
        try (var job = closedThrough100(wiring -> {
            var left = wiring.input(LEFT);
            wording.useIn(left.getExecutionEnvironment());
            interval(left, wiring.input(RIGHT), 0, 10).anti();
        })) {
            assertThatThrownBy(() -> job.send(LEFT, "a", 5))
                    .hasMessageContaining(remedy)
                    .hasMessageNotContaining("lateLeft");
        }
    }

    @Test
    void aJobKeepsItsLastCheckpointWhenItStopsUnlessTheUserHasChosen() {
        assertThat(retention(new Configuration())).isEqualTo(ExternalizedCheckpointRetention.DELETE_ON_CANCELLATION);
        for (var chosen : ExternalizedCheckpointRetention.values()) {
            assertThat(retention(
                            new Configuration().set(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION, chosen)))
                    .isEqualTo(chosen);
        }
    }

    private static ExternalizedCheckpointRetention retention(Configuration settings) {
        var env = new StreamExecutionEnvironment(settings);
        interval(env.fromData("a"), env.fromData("x"), 0, 10).anti();
        return env.getStreamGraph().getCheckpointConfig().getExternalizedCheckpointRetention();
    }

    private static Consumer<Wiring> job(
            UnaryOperator<IntervalJoin<String, String>> settings,
            BiConsumer<Wiring, JoinResult<String, String, String>> reads) {
        return wiring -> reads.accept(
                wiring,
                settings.apply(interval(wiring.input(LEFT), wiring.input(RIGHT), 0, 10))
                        .full(Words::pair));
    }

    private static PipelineDriver closedThrough100(Consumer<Wiring> job) {
        return PipelineDriver.start(STEADY, job).watermark(LEFT, 101).watermark(RIGHT, 101);
    }
}

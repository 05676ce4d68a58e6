package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Event-time TTL on RocksDB with its timers on the heap, which Flink leaves out of a native savepoint. */
class HeapTimersTest {
    private static final ScriptedOperator.Declaration<ValueState<String>> STATE = function -> EventTimeTtl.of(function)
            .value(
                    "state",
                    Types.STRING,
                    Retention.eventTime(Duration.ofMillis(100)),
                    (value, expiry) -> expiry.collect(value));

    static List<SnapshotType> snapshots() {
        return List.of(
                CheckpointType.CHECKPOINT,
                SavepointType.savepoint(SavepointFormatType.CANONICAL),
                SavepointType.savepoint(SavepointFormatType.NATIVE));
    }

    @ParameterizedTest
    @MethodSource("snapshots")
    void theTimersOfExpiryAndTheUsersOwnOutliveEverySnapshot(SnapshotType type) throws Exception {
        OperatorSubtaskState snapshot;
        try (var first = new ScriptedOperator<>(Backend.ROCKSDB_WITH_HEAP_TIMERS, STATE)) {
            first.write("k", 10, state -> state.update("old"));
            first.harness.processElement(
                    new ScriptedOperator.Row(
                            "k", context -> context.timerService().registerEventTimeTimer(50)),
                    10);
            snapshot = first.harness.snapshotWithLocalState(1, 0, type).getJobManagerOwnedState();
        }
        try (var second = new ScriptedOperator<>(Backend.ROCKSDB_WITH_HEAP_TIMERS, STATE, snapshot)) {
            assertThat(second.harness.numEventTimeTimers()).isEqualTo(2);
            List<String> seenByTimer = new ArrayList<>();
            second.onTimer = state -> seenByTimer.add(state.value());
            second.watermark(200);
            assertThat(seenByTimer).containsExactly("old");
            assertThat(second.results()).containsExactly("old@111");
        }
    }

    @Test
    void entriesExpireAfterASnapshotThatHasLostItsTimers() throws Exception {
        OperatorSubtaskState snapshot;
        try (var first = new ScriptedOperator<>(Backend.ROCKSDB_WITH_HEAP_TIMERS, STATE)) {
            first.write("k", 10, state -> state.update("old"));
            snapshot = first.harness.snapshot(1, 0).toBuilder()
                    .setRawKeyedState(StateObjectCollection.empty())
                    .build();
        }
        try (var second = new ScriptedOperator<>(Backend.ROCKSDB_WITH_HEAP_TIMERS, STATE, snapshot)) {
            second.watermark(200);
            assertThat(second.results()).containsExactly("old@111");
        }
    }
}

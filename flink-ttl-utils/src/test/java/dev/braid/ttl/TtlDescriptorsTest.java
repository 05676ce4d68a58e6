package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.state.rocksdb.RocksDBKeyedStateBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TtlDescriptorsTest {
    private static final Retention TTL = Retention.processingTime(Duration.ofMillis(100));
    private static final List<String> NAMES = List.of("value", "list", "map", "reducing", "aggregating");
    private static final List<Object> ALIVE = List.of("v", List.of("v"), "v", 1L, 1L);
    private static final List<Object> GONE = Arrays.asList(null, List.of(), null, null, null);

    @ParameterizedTest
    @EnumSource
    void everyKindExpiresAtItsTtlEvenIfItWasRead(Backend backend) throws Exception {
        try (var operator = allKinds(backend, TTL)) {
            writeAt(operator, 0, "k");
            assertThat(readAt(operator, 99, "k")).isEqualTo(ALIVE);
            assertThat(readAt(operator, 100, "k")).isEqualTo(GONE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReadRefreshesWhenAskedTo(Backend backend) throws Exception {
        try (var operator = allKinds(backend, TTL.sinceLastAccess())) {
            writeAt(operator, 0, "k");
            assertThat(readAt(operator, 99, "k")).isEqualTo(ALIVE);
            assertThat(readAt(operator, 198, "k")).isEqualTo(ALIVE);
            assertThat(readAt(operator, 298, "k")).isEqualTo(GONE);
        }
    }

    @Test
    void compactionRemovesExpiredEntriesThatNobodyReads() throws Exception {
        try (var operator = allKinds(Backend.ROCKSDB, TTL)) {
            for (int key = 0; key < 20; key++) {
                writeAt(operator, 0, "old" + key);
            }
            writeAt(operator, 50, "young");
            compactAt(operator, 99);
            assertThat(operator.stored()).isEqualTo(21 * NAMES.size());

            operator.harness.setStateTtlProcessingTime(100);
            assertThat(operator.stored()).isEqualTo(21 * NAMES.size());
            compactAt(operator, 100);

            assertThat(operator.stored()).isEqualTo(NAMES.size());
            assertThat(readAt(operator, 100, "young")).isEqualTo(ALIVE);
        }
    }

    @Test
    void theHeapIsSweptByRowsThatUseNoState() throws Exception {
        try (var operator = allKinds(Backend.HEAP, TTL)) {
            for (int key = 0; key < 20; key++) {
                writeAt(operator, 0, "old" + key);
            }
            operator.harness.setStateTtlProcessingTime(100);
            assertThat(operator.stored()).isEqualTo(20 * NAMES.size());

            for (int row = 0; row < 500; row++) {
                operator.write("other" + row, 0, states -> {});
            }

            assertThat(operator.stored()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSavepointLeavesExpiredEntriesOut(Backend backend) throws Exception {
        OperatorSubtaskState savepoint;
        try (var operator = allKinds(backend, TTL)) {
            writeAt(operator, 0, "old");
            writeAt(operator, 50, "young");
            operator.harness.setStateTtlProcessingTime(100);
            savepoint = operator.harness
                    .snapshotWithLocalState(1, 1, SavepointType.savepoint(SavepointFormatType.CANONICAL))
                    .getJobManagerOwnedState();
        }
        try (var restored = new ScriptedOperator<>(backend, f -> AllKinds.of(f.getRuntimeContext(), TTL), savepoint)) {
            // The clock is set back, so an entry that was carried over would show.
            assertThat(readAt(restored, 50, "old")).isEqualTo(GONE);
            assertThat(readAt(restored, 50, "young")).isEqualTo(ALIVE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theTtlCanBeSwitchedOnAndOffAcrossARestore(Backend backend) throws Exception {
        var without = allKinds(backend, Retention.forever());
        writeAt(without, 0, "a");
        writeAt(without, 0, "b");

        var with = without.restoreAs(backend, f -> AllKinds.of(f.getRuntimeContext(), TTL));
        assertThat(readAt(with, 99, "a")).isEqualTo(ALIVE);
        writeAt(with, 99, "c");
        assertThat(readAt(with, 100, "b")).isEqualTo(GONE);

        try (var again = with.restoreAs(backend, f -> AllKinds.of(f.getRuntimeContext(), Retention.forever()))) {
            assertThat(readAt(again, 1_000, "c")).isEqualTo(ALIVE);
        }
    }

    @Test
    void takesItsTtlFromTheConfigurationAndLeavesCompactionSettingsToTheCluster() {
        var ttl = configured("2h processing-time").getTtlConfig();

        assertThat(ttl.getTimeToLive()).isEqualTo(Duration.ofHours(2));
        assertThat(ttl.getCleanupStrategies().getRocksdbCompactFilterCleanupStrategy())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({"0s, not positive", "-5s, not a positive", "9223372036854775807ms, overflows"})
    void refusesAnImpossibleTtlByName(String ttl, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> configured(ttl + " processing-time"))
                .withMessageContainingAll("visits.ttl", "TTL", reason);
    }

    @Test
    void pointsAnEventTimeTtlToItsOwnClass() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> configured("1h event-time"))
                .withMessageContainingAll("\"visits\"", "EventTimeTtl");
    }

    private static ValueStateDescriptor<Long> configured(String setting) {
        Configuration config = Configuration.fromMap(Map.of("visits.ttl", setting));
        return TtlDescriptors.value("visits", Types.LONG, Retention.fromConfig(config, "visits.ttl", TTL));
    }

    private static ScriptedOperator<AllKinds> allKinds(Backend backend, Retention retention) throws Exception {
        return new ScriptedOperator<>(backend, function -> AllKinds.of(function.getRuntimeContext(), retention));
    }

    private static void writeAt(ScriptedOperator<AllKinds> operator, long clock, String key) throws Exception {
        operator.harness.setStateTtlProcessingTime(clock);
        operator.write(key, 0, AllKinds::write);
    }

    private static List<Object> readAt(ScriptedOperator<AllKinds> operator, long clock, String key) throws Exception {
        operator.harness.setStateTtlProcessingTime(clock);
        return operator.read(key, 0, AllKinds::read);
    }

    private static void compactAt(ScriptedOperator<AllKinds> operator, long clock) throws Exception {
        operator.harness.setStateTtlProcessingTime(clock);
        for (String name : NAMES) {
            ((RocksDBKeyedStateBackend<?>) operator.backend())
                    .compactState(new ValueStateDescriptor<>(name, Types.LONG));
        }
    }

    private record AllKinds(
            ValueState<String> value,
            ListState<String> list,
            MapState<String, String> map,
            ReducingState<Long> reducing,
            AggregatingState<String, Long> aggregating) {
        static AllKinds of(RuntimeContext runtime, Retention ttl) {
            return new AllKinds(
                    runtime.getState(TtlDescriptors.value("value", Types.STRING, ttl)),
                    runtime.getListState(TtlDescriptors.list("list", Types.STRING, ttl)),
                    runtime.getMapState(TtlDescriptors.map("map", Types.STRING, Types.STRING, ttl)),
                    runtime.getReducingState(TtlDescriptors.reducing("reducing", Long::sum, Types.LONG, ttl)),
                    runtime.getAggregatingState(
                            TtlDescriptors.aggregating("aggregating", new Count(), Types.LONG, ttl)));
        }

        void write() throws Exception {
            value.update("v");
            list.add("v");
            map.put("m", "v");
            reducing.add(1L);
            aggregating.add("v");
        }

        List<Object> read() throws Exception {
            List<String> elements = new ArrayList<>();
            list.get().forEach(elements::add);
            return Arrays.asList(value.value(), elements, map.get("m"), reducing.get(), aggregating.get());
        }
    }

    private static final class Count implements AggregateFunction<String, Long, Long> {
        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(String row, Long count) {
            return count + 1;
        }

        @Override
        public Long getResult(Long count) {
            return count;
        }

        @Override
        public Long merge(Long a, Long b) {
            return a + b;
        }
    }
}

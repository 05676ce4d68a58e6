package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.ttl.ScriptedOperator.Declaration;
import dev.braid.ttl.ScriptedOperator.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EventTimeTtlTest {
    @Test
    void aValueLivesThroughItsLastMillisecondAndIsThenDeletedUntouched() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.ROCKSDB, value(ttl(50)))) {
            operator.write("k", 100, state -> state.update("a"));
            assertThat(operator.<String>read("k", 151, ValueState::value)).isNull();
            operator.watermark(150);
            assertThat(operator.<String>read("k", 150, ValueState::value)).isEqualTo("a");
            assertThat(operator.results()).isEmpty();

            operator.watermark(151);

            assertThat(operator.results()).containsExactly("k=a@151");
            assertThat(operator.stored()).isZero();
        }
    }

    @Test
    void writesAndClearsShareOneTimer() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            for (int time = 1_000; time > 0; time--) {
                operator.write("k", time, ValueState::clear);
                operator.write("k", time, state -> state.update("a"));
                assertThat(operator.harness.numEventTimeTimers()).isOne();
            }
        }
    }

    @Test
    void theUsersTimersAreTheirOwnAndSeeTheirOwnTimeWhenTheWatermarkJumps() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            List<String> seen = new ArrayList<>();
            operator.onTimer = state -> {
                seen.add(state.value());
                state.update("t" + seen.size());
            };
            operator.write("k", 100, state -> state.update("a"));
            operator.harness.processElement(
                    new Row("k", context -> {
                        context.timerService().deleteEventTimeTimer(151);
                        context.timerService().registerEventTimeTimer(150);
                        context.timerService().registerEventTimeTimer(201);
                    }),
                    100);

            operator.watermark(Long.MAX_VALUE);

            assertThat(seen).containsExactly("a", null);
            assertThat(operator.results()).containsExactly("k=t1@201", "k=t2@252");
            assertThat(operator.stored()).isZero();
        }
    }

    @Test
    void aLateRowActsAtTheWatermark() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            operator.watermark(1_000);
            operator.write("k", 10, state -> state.update("a"));
            assertThat(operator.<String>read("k", 10, ValueState::value)).isEqualTo("a");
            operator.watermark(2_000);
            assertThat(operator.results()).containsExactly("k=a@1051");
        }
    }

    @Test
    void whatAProcessingTimerWritesBeforeAnyWatermarkLivesFromTheFirst() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            operator.onTimer = state -> state.update("a");
            operator.harness.processElement(
                    new Row("k", context -> context.timerService().registerProcessingTimeTimer(5)), 900);
            operator.harness.setProcessingTime(5);

            operator.watermark(1_000);
            assertThat(operator.<String>read("k", 1_050, ValueState::value)).isEqualTo("a");
            operator.watermark(1_051);
            assertThat(operator.results()).containsExactly("k=a@1051");
        }
    }

    @Test
    void theEndOfTimeDoesNotOverflow() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            operator.write("k", Long.MAX_VALUE - 10, state -> state.update("a"));
            operator.watermark(Long.MAX_VALUE - 1);
            assertThat(operator.<String>read("k", Long.MAX_VALUE - 1, ValueState::value))
                    .isEqualTo("a");
            operator.watermark(Long.MAX_VALUE);
            assertThat(operator.stored()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTtlSwitchedOnOrLoweredFreesKeysThatAreNeverTouchedAgain(Backend backend) throws Exception {
        for (Retention before : List.of(Retention.forever(), ttl(1_000_000))) {
            var first = new ScriptedOperator<>(backend, value(before));
            first.write("k", 100, state -> state.update("a"));
            first.write("l", 120, state -> state.update("b"));
            try (var second = first.restoreAs(backend, value(ttl(50)))) {
                second.watermark(150);
                assertThat(second.results()).isEmpty();
                second.watermark(171);
                assertThat(second.results()).containsExactly("k=a@151", "l=b@171");
                assertThat(second.stored()).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTtlRaisedOrSwitchedOffDeletesNothingEarly(Backend backend) throws Exception {
        for (Retention after : List.of(Retention.forever(), ttl(500))) {
            var first = new ScriptedOperator<>(backend, value(ttl(50)));
            first.write("k", 100, state -> state.update("a"));
            try (var second = first.restoreAs(backend, value(after))) {
                second.watermark(600);
                assertThat(second.<String>read("k", 600, ValueState::value)).isEqualTo("a");
                second.watermark(Long.MAX_VALUE);
                assertThat(second.results())
                        .isEqualTo(after.equals(Retention.forever()) ? List.of() : List.of("k=a@601"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLargeMapWithNullValuesExpiresWholeAfterItsTtlIsSwitchedOn(Backend backend) throws Exception {
        OutputTag<Integer> expired = new OutputTag<>("expired", Types.INT);
        var first = new ScriptedOperator<MapState<Integer, String>>(
                backend, f -> EventTimeTtl.of(f).map("m", Types.INT, Types.STRING, Retention.forever()));
        for (int i = 0; i < 1_000; i++) {
            int slot = i;
            first.write("k", i % 2, map -> map.put(slot, null));
        }
        try (var second = first.restoreAs(
                backend,
                f -> EventTimeTtl.of(f)
                        .map(
                                "m",
                                Types.INT,
                                Types.STRING,
                                ttl(10),
                                (entry, to) -> to.output(expired, entry.getKey())))) {
            second.watermark(11);
            assertThat(second.harness.getSideOutput(expired)).hasSize(500);
            assertThat(second.<Boolean>read("k", 11, map -> map.contains(1))).isTrue();
            second.watermark(12);
            assertThat(second.harness.getSideOutput(expired)).hasSize(1_000).doesNotHaveDuplicates();
            assertThat(second.stored()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPlainFunctionsTimersCarryOver(Backend backend) throws Exception {
        OperatorSubtaskState snapshot;
        try (var plain = new KeyedOneInputStreamOperatorTestHarness<>(
                new KeyedProcessOperator<>(new SetsTimer()), (String key) -> key, Types.STRING, 4, 1, 0)) {
            plain.setStateBackend(backend.create());
            plain.open();
            plain.processElement("k", 100);
            snapshot = plain.snapshot(1, 1);
        }
        try (var operator = new ScriptedOperator<>(backend, value(ttl(50)), snapshot)) {
            operator.onTimer = state -> state.update("fired");
            operator.watermark(1_000);
            assertThat(operator.results()).containsExactly("k=fired@151");
        }
    }

    private static final class SetsTimer extends KeyedProcessFunction<String, String, String> {
        @Override
        public void processElement(String key, Context context, Collector<String> out) {
            context.timerService().registerEventTimeTimer(context.timestamp());
        }
    }

    public static class Visit {
        public String page;
        public int seconds;
    }

    @ParameterizedTest
    @EnumSource
    void aStoredTypeCanGainAField(Backend backend) throws Exception {
        var withoutSeconds =
                new PojoTypeInfo<>(Visit.class, List.of(new PojoField(Visit.class.getField("page"), Types.STRING)));
        Visit visit = new Visit();
        visit.page = "home";
        visit.seconds = 7;
        var first = new ScriptedOperator<ValueState<Visit>>(
                backend, f -> EventTimeTtl.of(f).value("v", withoutSeconds, ttl(50)));
        first.write("k", 100, state -> state.update(visit));

        try (var second =
                first.restoreAs(backend, f -> EventTimeTtl.of(f).value("v", Types.POJO(Visit.class), ttl(50)))) {
            assertThat(second.<Visit>read("k", 150, ValueState::value))
                    .extracting(read -> read.page, read -> read.seconds)
                    .containsExactly("home", 0);
            assertThat(second.<Visit>read("k", 151, ValueState::value)).isNull();
        }
    }

    @Test
    void stateOfAnotherShapeIsRefusedAndNotMisread() throws Exception {
        OperatorSubtaskState snapshot;
        try (var plain = new ScriptedOperator<ValueState<List<String>>>(
                Backend.ROCKSDB,
                f -> f.getRuntimeContext().getState(new ValueStateDescriptor<>("v", Types.LIST(Types.STRING))))) {
            plain.write("k", 0, state -> state.update(List.of("a")));
            snapshot = plain.harness.snapshot(1, 1);
        }
        assertThatThrownBy(() -> new ScriptedOperator<>(Backend.ROCKSDB, value(ttl(50)), snapshot))
                .hasStackTraceContaining("must not be incompatible");
    }

    @Test
    void refusesARowWithoutATimestampAndUseOutsideACall() throws Exception {
        try (var operator = new ScriptedOperator<>(Backend.HEAP, value(ttl(50)))) {
            assertThatIllegalStateException().isThrownBy(operator.state::value).withMessageContaining("processElement");
            assertThatIllegalStateException()
                    .isThrownBy(() -> operator.harness.processElement(
                            new StreamRecord<>(new Row("k", context -> operator.state.update("a")))))
                    .withMessageContainingAll("\"v\"", "no timestamp", "WatermarkStrategy");
        }
    }

    @Test
    void refusesWrongDeclarations() throws Exception {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        new ScriptedOperator<>(Backend.HEAP, value(Retention.processingTime(Duration.ofSeconds(1)))))
                .withMessageContainingAll("\"v\"", "TtlDescriptors");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ScriptedOperator<>(
                        Backend.HEAP,
                        f -> Stream.of(ttl(1), ttl(2))
                                .map(retention -> value(retention).declare(f))
                                .toList()))
                .withMessageContaining("declared twice");
        try (var operator = new ScriptedOperator<EventTimeTtl<String, String>>(Backend.HEAP, EventTimeTtl::of)) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> operator.write("k", 0, states -> states.value("v", Types.LONG, ttl(1))))
                    .withMessageContaining("in open()");
        }
    }

    private static Retention ttl(long millis) {
        return Retention.eventTime(Duration.ofMillis(millis));
    }

    private static Declaration<ValueState<String>> value(Retention retention) {
        return function -> EventTimeTtl.of(function)
                .value("v", Types.STRING, retention, (value, expiry) -> expiry.collect(expiry.key() + "=" + value));
    }
}

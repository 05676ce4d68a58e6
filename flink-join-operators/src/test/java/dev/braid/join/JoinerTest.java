package dev.braid.join;

import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.stamped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;

/** Users' joiners and predicates, plain and rich. */
class JoinerTest {
    private static final OutputTag<String> UNPAID = new OutputTag<>("unpaid", Types.STRING);

    private static final class SendsUnmatchedAside extends RichJoiner<String, String, String> {
        @Override
        public String join(String left, String right) {
            String times = show(context().leftTime()) + "," + show(context().rightTime()) + ","
                    + context().timestamp();
            if (right == null) {
                context().output(UNPAID, left + " " + times);
                return null;
            }
            return left + right + " " + times;
        }

        private static String show(OptionalLong time) {
            return time.isPresent() ? Long.toString(time.getAsLong()) : "none";
        }
    }

    @Test
    void aRichJoinerSeesTheTimesAndHasSideOutputs() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(new SendsUnmatchedAside()))) {
            join.left("a", 100)
                    .right("x", 104)
                    .right("y", 108)
                    .left("b", 107)
                    .left("c", 109)
                    .watermark(closing(118));
            join.watermark(closing(119)).expect("ax 100,104,104", "ay 100,108,108", "by 107,108,108");
            List<Emitted<String>> unpaid = join.take(UNPAID);
            assertThat(stamped(unpaid)).containsExactly("c 109,none,109@109");
            assertThat(unpaid).noneMatch(Emitted::trailsWatermark);
        }
    }

    private static final class NumbersResults extends RichJoiner<String, String, String> {
        private transient ValueState<Integer> results;

        @Override
        public void open(OpenContext context) {
            results = getRuntimeContext().getState(new ValueStateDescriptor<>("results", Types.INT));
        }

        @Override
        public String join(String left, String right) throws Exception {
            results.update(results.value() == null ? 1 : results.value() + 1);
            return Words.pair(left, right) + results.value();
        }
    }

    @Test
    void aRichJoinersKeyedStateBelongsToTheKeyOfEachResult() {
        try (var join =
                drive(RESTORING.parallelism(2), (l, r) -> interval(l, r, 0, 10).left(new NumbersResults()))) {
            join.left("p:a", 100)
                    .left("q:b", 100)
                    .left("p:c", 120)
                    .right("p:x", 100)
                    .right("p:y", 100)
                    .watermark(500);
            join.expect("(p:a,p:x)1", "(p:a,p:y)2", "(q:b,-)1", "(p:c,-)3");
        }
    }

    private static final class OnlyTheFirstPair extends AbstractRichFunction implements JoinPredicate<String, String> {
        private transient ValueState<Boolean> paired;

        @Override
        public void open(OpenContext context) {
            paired = getRuntimeContext().getState(new ValueStateDescriptor<>("paired", Types.BOOLEAN));
        }

        @Override
        public boolean test(String left, String right) throws Exception {
            boolean first = paired.value() == null;
            paired.update(true);
            return first;
        }
    }

    @Test
    void aRichPredicatesKeyedStateBelongsToTheKeyOfThePair() {
        try (var join = drive(
                (l, r) -> interval(l, r, 0, 10).where(new OnlyTheFirstPair()).inner(Words::pair))) {
            join.left("p:a", 100)
                    .left("q:b", 100)
                    .right("p:x", 100)
                    .right("q:y", 100)
                    .right("p:z", 100);
            join.expect("(p:a,p:x)", "(q:b,q:y)");
        }
    }

    @Test
    void aNullResultEmitsNothingButStillCountsAsAMatch() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left((a, x) -> x == null ? a : null))) {
            join.left("a", 100)
                    .left("other:b", 100)
                    .right("x", 100)
                    .watermark(500)
                    .expect("other:b");
        }
    }

    @Test
    void aResultTypeThatCannotBeInferredCanBeStated() {
        try (JoinDriver<String, String, Tuple2<String, String>> join = JoinDriver.start(
                Types.STRING,
                Types.STRING,
                RESTORING,
                (l, r) -> interval(l, r, 0, 10).inner(Tuple2::of).returns(Types.TUPLE(Types.STRING, Types.STRING)))) {
            join.left("a", 100).right("x", 100).expect(Tuple2.of("a", "x"));
        }
    }
}

package dev.braid.flinksql.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.engine.FlinkRelease;
import dev.braid.engine.operator.BraidOperatorFactory;
import dev.braid.flinksql.JoinReport;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.join.stream.StreamingJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.utils.JoinInputSideSpec;
import org.junit.jupiter.api.Test;

/** What Braid does not know stays on Flink's operator, untouched. */
class FailClosedTest {
    private static final SqlSettings LENIENT = new SqlSettings(true, Set.of(), false, false, false);
    private static final SqlSettings STRICT = new SqlSettings(true, Set.of(), true, false, false);

    @Test
    void anUnknownVersionOfFlink() {
        TwoInputTransformation<RowData, RowData, RowData> join = plannedJoin();

        for (String version :
                List.of("2.4.0", "2.20.1", "2.1.3", "1.19.3", "1.2.0", "12.2.0", "3.0-SNAPSHOT", "<unknown>")) {
            assertStays(join, version, "this is Flink " + version);
        }
        new JoinRewriter("2.3-SNAPSHOT").decide(List.of(join), STRICT).apply();
        assertThat(join.getOperatorFactory()).isInstanceOf(BraidOperatorFactory.class);
    }

    @Test
    void anUnknownSubclassOfAKnownOperator() {
        assumeFalse(FlinkRelease.IS_1_20, "The subclass is compiled against Flink 2's constructor");
        TwoInputTransformation<RowData, RowData, RowData> planned = plannedJoin();
        var join = new TwoInputTransformation<>(
                planned.getInput1(),
                planned.getInput2(),
                planned.getName(),
                SimpleOperatorFactory.of(new NewerJoin()),
                planned.getOutputType(),
                2);
        join.setDescription(planned.getDescription());
        join.setStateKeySelectors(planned.getStateKeySelector1(), planned.getStateKeySelector2());

        assertStays(join, "2.2.1", "Braid does not know Flink's " + NewerJoin.class.getName());
    }

    @Test
    void anUnknownField() {
        assertThatThrownBy(() -> new StockFields(new CountBundleTrigger()))
                .isInstanceOf(NotReplaceable.class)
                .hasMessage("Flink's CountBundleTrigger has the field maxBytes, which Braid does not know");
    }

    @Test
    void aKnownFieldThatIsMissingOrOfAnotherType() throws NotReplaceable {
        StockFields fields = new StockFields(new CountCoBundleTrigger());

        assertThat(fields.get("maxCount", Integer.class)).isEqualTo(3);
        assertThatThrownBy(() -> fields.get("maxCount", Long.class))
                .isInstanceOf(NotReplaceable.class)
                .hasMessageContaining("no Long named maxCount");
        assertThatThrownBy(() -> fields.get("count", Long.class)).isInstanceOf(NotReplaceable.class);
    }

    private static void assertStays(TwoInputTransformation<?, ?, ?> join, String version, String reason) {
        List<Object> before = partsOf(join);
        JoinRewriter.Decisions decisions = new JoinRewriter(version).decide(List.of(join), LENIENT);
        decisions.apply();

        assertThat(decisions.report())
                .singleElement()
                .extracting(JoinReport::toString)
                .asString()
                .contains("stays", reason);
        assertThatThrownBy(new JoinRewriter(version).decide(List.of(join), STRICT)::apply)
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(reason);
        assertThat(partsOf(join)).isEqualTo(before);
    }

    private static List<Object> partsOf(TwoInputTransformation<?, ?, ?> join) {
        return List.of(join.getName(), join.getOperatorFactory(), join.getInputs(), join.getStateKeySelector1());
    }

    @SuppressWarnings("unchecked") // Flink SQL's joins take and give RowData.
    private static TwoInputTransformation<RowData, RowData, RowData> plannedJoin() {
        var tables = StreamTableEnvironment.create(StreamExecutionEnvironment.createLocalEnvironment(2));
        tables.executeSql("CREATE TABLE t (k INT, v INT) WITH ('connector' = 'datagen')");
        Transformation<?> result = tables.toChangelogStream(
                        tables.sqlQuery("SELECT a.k FROM t a JOIN t b ON a.k = b.v"))
                .getTransformation();
        return (TwoInputTransformation<RowData, RowData, RowData>) result.getTransitivePredecessors().stream()
                .filter(TwoInputTransformation.class::isInstance)
                .findAny()
                .orElseThrow();
    }

    private static final class NewerJoin extends StreamingJoinOperator {
        private static final long serialVersionUID = 1L;

        NewerJoin() {
            super(
                    null,
                    null,
                    null,
                    JoinInputSideSpec.withoutUniqueKey(),
                    JoinInputSideSpec.withoutUniqueKey(),
                    false,
                    false,
                    new boolean[1],
                    0,
                    0);
        }
    }

    /** Classes are known by their simple names, so these two stand for Flink's as a later version might have them. */
    private static final class CountBundleTrigger {
        long maxCount;
        long maxBytes;
    }

    private static final class CountCoBundleTrigger {
        int maxCount = 3;
    }
}

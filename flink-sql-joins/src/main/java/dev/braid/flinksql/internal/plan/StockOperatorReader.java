package dev.braid.flinksql.internal.plan;

import dev.braid.flinksql.internal.common.JoinedTypes;
import dev.braid.flinksql.internal.common.SqlOperator;
import dev.braid.flinksql.internal.interval.SqlIntervalJoin;
import dev.braid.flinksql.internal.normalize.NormalizeFunctions;
import dev.braid.flinksql.internal.regular.ChangelogSide;
import dev.braid.flinksql.internal.regular.SqlRegularJoin;
import dev.braid.flinksql.internal.temporal.SqlTemporalJoin;
import dev.braid.join.JoinType;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.co.KeyedCoProcessOperator;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.deduplicate.ProcTimeMiniBatchDeduplicateKeepLastRowFunction;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.table.runtime.operators.join.NullAwareJoinHelper;
import org.apache.flink.table.runtime.operators.join.interval.RowTimeIntervalJoin;
import org.apache.flink.table.runtime.operators.join.stream.AbstractStreamingJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.MiniBatchStreamingJoinOperator;
import org.apache.flink.table.runtime.operators.join.stream.StreamingSemiAntiJoinOperator;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalProcessTimeJoinOperator;
import org.apache.flink.table.runtime.operators.join.temporal.TemporalRowTimeJoinOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Reads what one of Flink's operators was planned to do. It names only classes that every supported version of Flink
 * has in the same package, and knows the others by their simple names.
 */
final class StockOperatorReader {
    private StockOperatorReader() {}

    static SqlOperator read(Object operator) throws NotReplaceable {
        if (operator instanceof KeyedCoProcessOperator<?, ?, ?, ?> host) {
            if (host.getClass() != KeyedCoProcessOperator.class) {
                StockFields.requireKnown(host);
            }
            return interval(host.getUserFunction());
        } else if (operator instanceof TemporalRowTimeJoinOperator) {
            return temporal(new StockFields(operator));
        } else if (operator instanceof AbstractStreamingJoinOperator) {
            return regular(operator);
        } else if (operator.getClass() == KeyedProcessOperator.class
                && ((KeyedProcessOperator<?, ?, ?>) operator).getUserFunction()
                        instanceof ProcTimeDeduplicateKeepLastRowFunction function) {
            StockFields.requireKnown(function);
            return NormalizeFunctions.of(function);
        } else if (operator instanceof KeyedMapBundleOperator<?, ?, ?, ?>) {
            StockFields bundles = new StockFields(operator);
            var function = bundles.get("function", ProcTimeMiniBatchDeduplicateKeepLastRowFunction.class);
            StockFields.requireKnown(function);
            return NormalizeFunctions.of(function, batchSize(bundles, "bundleTrigger"));
        } else if (operator instanceof TemporalProcessTimeJoinOperator) {
            throw new NotReplaceable("it is a temporal join by processing time");
        } else if (operator.getClass().getSimpleName().equals("AsyncStateStreamingJoinOperator")) {
            throw new NotReplaceable("table.exec.async-state.enabled is true, and Braid reads state synchronously");
        }
        throw new NotReplaceable(
                "Braid does not know Flink's " + operator.getClass().getName());
    }

    private static SqlOperator interval(Object function) throws NotReplaceable {
        StockFields join = new StockFields(function);
        if (join.get("minCleanUpInterval", Long.class) != 0) {
            throw new NotReplaceable(ExecutionConfigOptions.TABLE_EXEC_INTERVAL_JOIN_MIN_CLEAN_UP_INTERVAL.key()
                    + " is set, and Braid keeps no row beyond its bounds");
        } else if (join.get("allowedLateness", Long.class) != 0) {
            throw new NotReplaceable("it allows lateness");
        }
        StockFields condition = new StockFields(join.get("joinFunction", Object.class));
        return new SqlIntervalJoin(
                JoinType.valueOf(join.get("joinType", FlinkJoinType.class).name()),
                types(join),
                join.get("leftRelativeSize", Long.class),
                join.get("rightRelativeSize", Long.class),
                function instanceof RowTimeIntervalJoin
                        ? new SqlIntervalJoin.TimeColumns(
                                join.get("leftTimeIdx", Integer.class), join.get("rightTimeIdx", Integer.class))
                        : null,
                condition.get("joinConditionCode", GeneratedJoinCondition.class),
                SqlOperator.listOf(condition.get("nullFilterKeys", int[].class)));
    }

    private static SqlOperator temporal(StockFields join) throws NotReplaceable {
        boolean expires = join.get("stateCleaningEnabled", Boolean.class);
        return new SqlTemporalJoin(
                join.get("isLeftOuterJoin", Boolean.class) ? JoinType.LEFT : JoinType.INNER,
                types(join),
                join.get("leftTimeAttribute", Integer.class),
                join.get("rightTimeAttribute", Integer.class),
                join.get("generatedJoinCondition", GeneratedJoinCondition.class),
                expires ? join.get("minRetentionTime", Long.class) : 0,
                expires ? join.get("maxRetentionTime", Long.class) : 0);
    }

    private static SqlOperator regular(Object operator) throws NotReplaceable {
        StockFields join = new StockFields(operator);
        JoinType type;
        if (operator instanceof StreamingSemiAntiJoinOperator) {
            type = join.get("isAntiJoin", Boolean.class) ? JoinType.ANTI : JoinType.SEMI;
        } else if (join.get("leftIsOuter", Boolean.class)) {
            type = join.get("rightIsOuter", Boolean.class) ? JoinType.FULL : JoinType.LEFT;
        } else {
            type = join.get("rightIsOuter", Boolean.class) ? JoinType.RIGHT : JoinType.INNER;
        }
        return new SqlRegularJoin(
                type,
                types(join),
                side(join, "left"),
                side(join, "right"),
                join.get("generatedJoinCondition", GeneratedJoinCondition.class),
                SqlOperator.listOf(NullAwareJoinHelper.getNullFilterKeys(join.get("filterNullKeys", boolean[].class))),
                operator instanceof MiniBatchStreamingJoinOperator ? batchSize(join, "coBundleTrigger") : 0);
    }

    private static long batchSize(StockFields operator, String trigger) throws NotReplaceable {
        return new StockFields(operator.get(trigger, Object.class)).get("maxCount", Long.class);
    }

    @SuppressWarnings("unchecked") // Flink declares the selector and the type for RowData.
    private static ChangelogSide side(StockFields join, String side) throws NotReplaceable {
        StockFields spec = new StockFields(join.get(side + "InputSideSpec", Object.class));
        long ttl = Math.max(0, join.get(side + "StateRetentionTime", Long.class));
        if (!spec.get("inputSideHasUniqueKey", Boolean.class)) {
            return new ChangelogSide(null, ttl);
        }
        var uniqueKey = new ChangelogSide.UniqueKey(
                (KeySelector<RowData, RowData>) spec.get("uniqueKeySelector", KeySelector.class),
                (InternalTypeInfo<RowData>) spec.get("uniqueKeyType", InternalTypeInfo.class),
                spec.get("joinKeyContainsUniqueKey", Boolean.class));
        return new ChangelogSide(uniqueKey, ttl);
    }

    @SuppressWarnings("unchecked") // Flink declares both as types of RowData.
    private static JoinedTypes types(StockFields join) throws NotReplaceable {
        return new JoinedTypes(
                (InternalTypeInfo<RowData>) join.get("leftType", InternalTypeInfo.class),
                (InternalTypeInfo<RowData>) join.get("rightType", InternalTypeInfo.class));
    }
}

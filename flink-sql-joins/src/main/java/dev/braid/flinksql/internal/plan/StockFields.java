package dev.braid.flinksql.internal.plan;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The fields of one of Flink's operators or functions. A field that Braid does not know may change the results, so an
 * object that has one is not read at all.
 */
final class StockFields {
    private static final String FLINK_SQL = "org.apache.flink.table.";

    /** By the simple name of the class that declares them. */
    private static final Map<String, String> KNOWN = Map.ofEntries(
            Map.entry("KeyedCoProcessOperatorWithWatermarkDelay", "emitter"),
            Map.entry("RowTimeIntervalJoin", "leftTimeIdx rightTimeIdx"),
            Map.entry("ProcTimeIntervalJoin", ""),
            Map.entry("TimeIntervalJoin", """
                    joinType leftRelativeSize rightRelativeSize minCleanUpInterval allowedLateness leftType rightType
                    joinFunction paddingUtil joinCollector leftCache rightCache leftTimerState rightTimerState
                    leftExpirationTime rightExpirationTime leftOperatorTime rightOperatorTime"""),
            Map.entry("IntervalJoinFunction", """
                    returnTypeInfo nullFilterKeys nullSafe filterAllNulls joinConditionCode joinCondition
                    reusedJoinRowData joinKey"""),
            Map.entry("TemporalRowTimeJoinOperator", """
                    isLeftOuterJoin leftType rightType generatedJoinCondition leftTimeAttribute rightTimeAttribute
                    rightRowtimeComparator nextLeftIndex leftState rightState registeredTimer collector timerService
                    joinCondition outRow rightNullRow"""),
            Map.entry(
                    "BaseTwoInputStreamOperatorWithStateRetention",
                    "minRetentionTime maxRetentionTime stateCleaningEnabled latestRegisteredCleanupTimer timerService"),
            Map.entry("AbstractStreamingJoinOperator", """
                    generatedJoinCondition leftType rightType leftInputSideSpec rightInputSideSpec filterNullKeys
                    leftStateRetentionTime rightStateRetentionTime joinCondition collector"""),
            Map.entry("StreamingJoinOperator", """
                    leftIsOuter rightIsOuter outRow leftNullRow rightNullRow
                    leftRecordStateView rightRecordStateView"""),
            Map.entry("StreamingSemiAntiJoinOperator", "isAntiJoin leftRecordStateView rightRecordStateView"),
            Map.entry("MiniBatchStreamingJoinOperator", """
                    coBundleTrigger leftBuffer rightBuffer leftBundleReducedSizeGauge rightBundleReducedSizeGauge
                    leftSerializer rightSerializer"""),
            Map.entry("MiniBatchInnerJoinStreamOperator", ""),
            Map.entry("MiniBatchLeftOuterJoinStreamOperator", ""),
            Map.entry("MiniBatchRightOuterJoinStreamOperator", ""),
            Map.entry("MiniBatchFullOuterJoinStreamOperator", ""),
            Map.entry("KeyedMapBundleOperator", ""),
            Map.entry("AbstractMapBundleOperator", "bundle bundleTrigger function collector numOfElements"),
            Map.entry("ProcTimeDeduplicateKeepLastRowFunction", """
                    generateUpdateBefore generateInsert inputIsInsertOnly isStateTtlEnabled genRecordEqualiser
                    genFilterCondition equaliser filterCondition"""),
            Map.entry("SyncStateDeduplicateFunctionBase", "state"),
            // Flink 1.20 declares the state here, and 2.x in the subclass above.
            Map.entry("DeduplicateFunctionBase", "typeInfo stateRetentionTime serializer state"),
            Map.entry("ProcTimeMiniBatchDeduplicateKeepLastRowFunction", """
                    serializer generateUpdateBefore generateInsert inputInsertOnly isStateTtlEnabled genRecordEqualiser
                    genFilterCondition equaliser filterCondition"""),
            Map.entry("MiniBatchDeduplicateFunctionBase", "stateType minRetentionTime state"),
            Map.entry("MapBundleFunction", "ctx"),
            Map.entry("CountBundleTrigger", "maxCount callback count"),
            Map.entry("CountCoBundleTrigger", "maxCount callback count"),
            Map.entry(
                    "JoinInputSideSpec",
                    "inputSideHasUniqueKey joinKeyContainsUniqueKey uniqueKeyType uniqueKeySelector"));

    private final Object stock;
    private final Map<String, Field> fields;

    StockFields(Object stock) throws NotReplaceable {
        this.stock = stock;
        this.fields = requireKnown(stock);
    }

    /** Returns the fields of the object's class, and of those of its superclasses that are Flink SQL's. */
    static Map<String, Field> requireKnown(Object stock) throws NotReplaceable {
        Map<String, Field> fields = new HashMap<>();
        Class<?> type = stock.getClass();
        do {
            String names = KNOWN.get(type.getSimpleName());
            if (names == null) {
                throw new NotReplaceable("Braid does not know Flink's " + type.getName());
            }
            add(type, List.of(names.split("\\s+")), fields);
            type = type.getSuperclass();
        } while (type.getName().startsWith(FLINK_SQL));
        return fields;
    }

    <T> T get(String name, Class<T> type) throws NotReplaceable {
        Field field = fields.get(name);
        try {
            if (field != null && field.trySetAccessible() && type.isInstance(field.get(stock))) {
                return type.cast(field.get(stock));
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("A field that was opened cannot be read", e);
        }
        throw new NotReplaceable(
                "Flink's " + stock.getClass().getSimpleName() + " has no " + type.getSimpleName() + " named " + name);
    }

    private static void add(Class<?> type, List<String> known, Map<String, Field> fields) throws NotReplaceable {
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || field.isSynthetic()) {
                continue;
            } else if (!known.contains(field.getName())) {
                throw new NotReplaceable("Flink's " + type.getSimpleName() + " has the field " + field.getName()
                        + ", which Braid does not know");
            }
            fields.putIfAbsent(field.getName(), field);
        }
    }
}

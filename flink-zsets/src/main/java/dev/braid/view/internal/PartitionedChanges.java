package dev.braid.view.internal;

import dev.braid.common.OperatorIds;
import dev.braid.engine.keys.JoinKeySelector;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.RowHash;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.ChangeType;
import dev.braid.view.Weighted;
import dev.braid.view.ZGroups;
import dev.braid.view.ZStream;
import dev.braid.view.spi.Lineage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * A stream of changes and what it is partitioned by, ready to take a stateful operator. The operators' names and
 * settings are stored.
 *
 * @param keyType a restore refuses a change to it
 */
public record PartitionedChanges<T>(
        ZStream<T> rows, KeySelector<Weighted<T>, Key> keys, TypeInformation<?> keyType, String uid) {
    private static final int FORMAT = 1;

    public PartitionedChanges {
        OperatorBuilder.requireUid(uid, "view operator");
    }

    /** Equal rows meet. If they are to meet in lasting state too, the whole row is the key, and cannot evolve. */
    public static <T> PartitionedChanges<T> byRow(ZStream<T> rows, boolean lasting, String uid) {
        RowHash<T> hash = new RowHash<>(serializer(rows, rows.rowType()));
        return new PartitionedChanges<>(
                rows, change -> hashKey(hash.of(change.row())), lasting ? rows.rowType() : Types.INT, uid);
    }

    static Key hashKey(int hash) {
        return Key.of(Ids.plus(Cursor.NO_ID, hash, Integer.BYTES));
    }

    public static <X> TypeSerializer<X> serializer(ZStream<?> rows, TypeInformation<X> type) {
        return type.createSerializer(rows.stream().getExecutionConfig().getSerializerConfig());
    }

    /** Keys under which a null, or a null part, matches nothing. */
    public static <T, K> KeySelector<Weighted<T>, Key> joinKeys(
            ZStream<T> rows, KeySelector<T, K> selector, TypeInformation<K> keyType) {
        return new JoinKeySelector<Weighted<T>>(
                change -> selector.getKey(change.row()),
                KeyCodec.of(keyType, rows.stream().getExecutionEnvironment()),
                serializer(rows, rows.stream().getType()));
    }

    public static <K, V> ZStream<V> upserts(
            DataStream<Change<K, V>> changes,
            ChangeType<K, V> type,
            @Nullable ValueMerger<V> merger,
            boolean truncates,
            String uid) {
        KeySelector<Change<K, V>, Key> keys =
                new ChangeKeys<>(uid, KeyCodec.of(type.keyType(), changes.getExecutionEnvironment()));
        OperatorBuilder builder = new OperatorBuilder(
                OperatorBuilder.requireUid(uid, "view input"), signature("view input", ""), type.keyType());
        if (truncates) {
            builder.input("input", only(changes, false), keys, StepLogic.GRACE)
                    .unkeyedInput("truncates", only(changes, true).broadcast(), StepLogic.GRACE);
        } else {
            builder.input("input", changes, keys, StepLogic.GRACE);
        }
        TypeInformation<V> rowType = type.valueType();
        return ZStream.of(watched(
                builder,
                uid,
                new Inputs(List.of(changes), List.of(), FillPlan.Role.HOLDS),
                Weighted.type(rowType),
                context -> new UpsertLogic<K, V>(context, rowType, merger)));
    }

    /** At the stream's own parallelism, so that a key's changes keep their order. */
    private static <K, V> DataStream<Change<K, V>> only(DataStream<Change<K, V>> changes, boolean truncates) {
        return OperatorIds.stateless(changes.filter(change -> change.isTruncate() == truncates))
                .setParallelism(changes.getParallelism());
    }

    public SingleOutputStreamOperator<Weighted<T>> consolidate(String name, int now, int next) {
        TypeInformation<T> rowType = rows.rowType();
        FillPlan.Role role = next == 0 ? FillPlan.Role.RELAYS : FillPlan.Role.NONE;
        return add(
                name, "", role, Weighted.type(rowType), context -> new ConsolidateLogic<>(context, rowType, now, next));
    }

    public ZStream<T> integrate() {
        TypeInformation<T> rowType = rows.rowType();
        return ZStream.of(add(
                "integrate",
                "",
                FillPlan.Role.NONE,
                Weighted.type(rowType),
                context -> new IntegrateLogic<>(context, rowType)));
    }

    public ZStream<T> mapWeights(String name, ZStream.WeightFunction function) {
        TypeInformation<T> rowType = rows.rowType();
        boolean byRow = !(keys instanceof GroupKeys<?, ?>);
        return build(name, "", rowType, context -> new WeightLogic<>(context, rowType, byRow, function));
    }

    public <K> DataStream<Change<K, T>> toChanges(GroupKeys<T, K> groups, TypeInformation<K> type) {
        TypeInformation<T> rowType = rows.rowType();
        return add(
                "view changes",
                "",
                FillPlan.Role.ENDS,
                Change.type(type, rowType),
                context -> new ToChangesLogic<>(context, rowType, groups));
    }

    /** With {@code onlyKey}, that group has a result even when it has no rows. */
    public <K, R> ZStream<R> aggregate(
            GroupKeys<T, K> groups,
            @Nullable K onlyKey,
            List<Accumulation<T, ?, ?>> parts,
            Finisher<K, R> finisher,
            TypeInformation<R> resultType) {
        TypeInformation<T> rowType = rows.rowType();
        return build(
                onlyKey == null ? "view aggregate" : "global view aggregate",
                parts.stream().map(Accumulation::kind).collect(Collectors.joining("; ")),
                resultType,
                context -> new AggregateLogic<>(context, rowType, resultType, groups, onlyKey, parts, finisher));
    }

    public <R> ZStream<R> top(Top<T> choice, ZGroups.RankFunction<T, R> result, TypeInformation<R> type) {
        TypeInformation<T> rowType = rows.rowType();
        return build(
                choice.ranked() ? "ranking" : "top rows",
                choice.describe(),
                type,
                context -> new TopLogic<>(context, rowType, choice, result));
    }

    public <R, O> ZStream<O> join(
            PartitionedChanges<R> right,
            JoinType kind,
            boolean nullKeysMatch,
            @Nullable JoinPredicate<T, R> condition,
            Joiner<T, R, O> joiner,
            TypeInformation<O> resultType) {
        TypeInformation<T> leftType = rows.rowType();
        TypeInformation<R> rightType = right.rows.rowType();
        String settings = kind.name().toLowerCase(Locale.ROOT)
                + (nullKeysMatch ? ", null keys match" : "")
                + (condition == null ? "" : ", with a condition");
        OperatorBuilder builder = new OperatorBuilder(uid, signature("view join", settings), keyType)
                .input("left", rows.stream(), keys, StepLogic.GRACE)
                .input("right", right.rows.stream(), right.keys, StepLogic.GRACE);
        // Rows with a null key are not kept, though an outer or an anti join shows them.
        List<DataStream<?>> relayed = new ArrayList<>();
        if (kind.emitsUnmatchedLeft()) {
            relayed.add(rows.stream());
        }
        if (kind.emitsUnmatchedRight()) {
            relayed.add(right.rows.stream());
        }
        return ZStream.of(watched(
                builder,
                uid,
                new Inputs(List.of(rows.stream(), right.rows.stream()), relayed, FillPlan.Role.HOLDS),
                Weighted.type(resultType),
                context -> new JoinLogic<>(context, kind, leftType, rightType, condition, joiner)));
    }

    private <R> ZStream<R> build(
            String name, String settings, TypeInformation<R> type, OperatorLogic.Factory<Weighted<R>> of) {
        return ZStream.of(add(name, settings, FillPlan.Role.HOLDS, Weighted.type(type), of));
    }

    private <O> SingleOutputStreamOperator<O> add(
            String name, String settings, FillPlan.Role role, TypeInformation<O> type, OperatorLogic.Factory<O> logic) {
        OperatorBuilder builder = new OperatorBuilder(uid, signature(name, settings), keyType)
                .input("input", rows.stream(), keys, StepLogic.GRACE);
        return watched(builder, uid, new Inputs(List.of(rows.stream()), List.of(), role), type, logic);
    }

    /** What an operator reads, those of its inputs of which it passes on rows that it does not keep, and its role. */
    private record Inputs(List<DataStream<?>> all, List<DataStream<?>> relayed, FillPlan.Role role) {}

    /** Adds the operator as one that must have seen every step of its inputs, and cannot give its result again. */
    static <O> SingleOutputStreamOperator<O> watched(
            OperatorBuilder builder,
            String uid,
            List<DataStream<?>> inputs,
            TypeInformation<O> type,
            OperatorLogic.Factory<O> logic) {
        return watched(builder, uid, new Inputs(inputs, List.of(), FillPlan.Role.NONE), type, logic);
    }

    private static <O> SingleOutputStreamOperator<O> watched(
            OperatorBuilder builder,
            String uid,
            Inputs inputs,
            TypeInformation<O> type,
            OperatorLogic.Factory<O> logic) {
        FillGraph graph = FillGraph.of(inputs.all.get(0));
        FillPlan plan = graph.plan(uid, inputs.role, inputs.all, inputs.relayed);
        ReaderWatch watch = new ReaderWatch();
        if (!plan.isOfScript() && inputs.role != FillPlan.Role.RELAYS) {
            graph.supply(inputs.all).exits().forEach(watch::add);
        }
        SingleOutputStreamOperator<O> output = builder.build(type, context -> {
            // Any one key has exactly one owner among the subtasks.
            boolean stores = context.storage().groups().owns(hashKey(0));
            watch.open(context.operatorState(), stores, plan.isOfScript() && FillingLogic.knowsReaders(context));
            OperatorLogic own = logic.create(context);
            return plan.clocked || plan.isOfScript() ? new FillingLogic(context, plan, (StepLogic<?>) own) : own;
        });
        graph.added(plan, inputs.all, inputs.relayed, output);
        Lineage.operator(inputs.all, uid, output, watch);
        return output;
    }

    private static StateSignature signature(String name, String settings) {
        return new StateSignature(name, FORMAT, settings);
    }
}

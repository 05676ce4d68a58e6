package dev.braid.view.internal;

import dev.braid.join.JoinType;

import dev.braid.view.spi.Lineage;

import dev.braid.join.JoinPredicate;
import dev.braid.join.Joiner;
import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.table.spi.ChangeType;
import dev.braid.engine.operator.Logic;
import dev.braid.common.OperatorIds;
import dev.braid.engine.operator.Wiring;
import dev.braid.engine.keys.JoinKeySelector;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.RowHash;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.Layout;
import dev.braid.view.Weighted;
import dev.braid.view.ZGroups;
import dev.braid.view.ZStream;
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
public record Keyed<T>(ZStream<T> rows, KeySelector<Weighted<T>, Key> keys, TypeInformation<?> keyType, String uid) {
    private static final int FORMAT = 1;

    public Keyed {
        Wiring.requireUid(uid, "view operator");
    }

    /** Equal rows meet. If they are to meet in lasting state too, the whole row is the key, and cannot evolve. */
    public static <T> Keyed<T> byRow(ZStream<T> rows, boolean lasting, String uid) {
        RowHash<T> hash = new RowHash<>(serializer(rows, rows.rowType()));
        return new Keyed<>(rows, change -> hashKey(hash.of(change.row())), lasting ? rows.rowType() : Types.INT, uid);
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
        Wiring wiring = new Wiring(Wiring.requireUid(uid, "view input"), layout("view input", ""), type.keyType());
        if (truncates) {
            wiring.input("input", only(changes, false), keys, StepLogic.GRACE)
                    .unkeyedInput("truncates", only(changes, true).broadcast(), StepLogic.GRACE);
        } else {
            wiring.input("input", changes, keys, StepLogic.GRACE);
        }
        TypeInformation<V> rowType = type.valueType();
        return ZStream.of(watched(
                wiring,
                uid,
                List.of(changes),
                Weighted.type(rowType),
                core -> new UpsertLogic<K, V>(core, rowType, merger)));
    }

    /** At the stream's own parallelism, so that a key's changes keep their order. */
    private static <K, V> DataStream<Change<K, V>> only(DataStream<Change<K, V>> changes, boolean truncates) {
        return OperatorIds.stateless(changes.filter(change -> change.isTruncate() == truncates))
                .setParallelism(changes.getParallelism());
    }

    public SingleOutputStreamOperator<Weighted<T>> consolidate(String name, int now, int next) {
        TypeInformation<T> rowType = rows.rowType();
        return add(name, "", Weighted.type(rowType), core -> new ConsolidateLogic<>(core, rowType, now, next));
    }

    public ZStream<T> integrate() {
        TypeInformation<T> rowType = rows.rowType();
        return build("integrate", "", rowType, core -> new IntegrateLogic<>(core, rowType));
    }

    public ZStream<T> mapWeights(String name, ZStream.WeightFunction function) {
        TypeInformation<T> rowType = rows.rowType();
        boolean byRow = !(keys instanceof GroupKeys<?, ?>);
        return build(name, "", rowType, core -> new WeightLogic<>(core, rowType, byRow, function));
    }

    public <K> DataStream<Change<K, T>> toChanges(GroupKeys<T, K> groups, TypeInformation<K> type) {
        TypeInformation<T> rowType = rows.rowType();
        return add("view changes", "", Change.type(type, rowType), core -> new ToChangesLogic<>(core, rowType, groups));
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
                core -> new AggregateLogic<>(core, rowType, resultType, groups, onlyKey, parts, finisher));
    }

    public <R> ZStream<R> top(Top<T> choice, ZGroups.RankFunction<T, R> result, TypeInformation<R> type) {
        TypeInformation<T> rowType = rows.rowType();
        return build(
                choice.ranked() ? "ranking" : "top rows",
                choice.describe(),
                type,
                core -> new TopLogic<>(core, rowType, choice, result));
    }

    public <R, O> ZStream<O> join(
            Keyed<R> right,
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
        Wiring wiring = new Wiring(uid, layout("view join", settings), keyType)
                .input("left", rows.stream(), keys, StepLogic.GRACE)
                .input("right", right.rows.stream(), right.keys, StepLogic.GRACE);
        return ZStream.of(watched(
                wiring,
                uid,
                List.of(rows.stream(), right.rows.stream()),
                Weighted.type(resultType),
                core -> new JoinLogic<>(core, kind, leftType, rightType, condition, joiner)));
    }

    private <R> ZStream<R> build(String name, String settings, TypeInformation<R> type, Logic.Factory<Weighted<R>> of) {
        return ZStream.of(add(name, settings, Weighted.type(type), of));
    }

    private <O> SingleOutputStreamOperator<O> add(
            String name, String settings, TypeInformation<O> type, Logic.Factory<O> logic) {
        Wiring wiring =
                new Wiring(uid, layout(name, settings), keyType).input("input", rows.stream(), keys, StepLogic.GRACE);
        return watched(wiring, uid, List.of(rows.stream()), type, logic);
    }

    /** Adds the operator as one that must have seen every step of its inputs. */
    private static <O> SingleOutputStreamOperator<O> watched(
            Wiring wiring, String uid, List<DataStream<?>> inputs, TypeInformation<O> type, Logic.Factory<O> logic) {
        ReaderWatch watch = new ReaderWatch();
        SingleOutputStreamOperator<O> output = wiring.build(type, core -> {
            // Any one key has exactly one owner among the subtasks.
            watch.open(core.operatorState(), core.storage().groups().owns(hashKey(0)));
            return logic.create(core);
        });
        Lineage.operator(inputs, uid, output, watch);
        return output;
    }

    private static Layout layout(String name, String settings) {
        return new Layout(name, FORMAT, settings);
    }
}

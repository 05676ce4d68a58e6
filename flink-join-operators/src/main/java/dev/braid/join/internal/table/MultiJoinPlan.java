package dev.braid.join.internal.table;

import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.state.StateSignature;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * A multi-join as it travels to the cluster. Every input passes a router, which applies its versions and retention.
 *
 * @param rowKeys makes the results' keys; null if they are the join's
 */
public record MultiJoinPlan<O>(
        TypeInformation<?> keyType,
        List<Part> parts,
        @Nullable KeyCodec<?> rowKeys,
        Selection<O> selection,
        TypeInformation<O> resultType)
        implements Serializable {

    /** An input while the job is built. Without a selector, its primary key is the join's. */
    public record Source<K, V>(
            ChangeFeedTable<?, V> table, @Nullable KeySelector<V, K> key, boolean required) {
        private void wire(TableOperatorBuilder join, String routerUid, String label, TypeInformation<K> keyType) {
            join.input(label, RouterLogic.wire(routerUid, table, key, keyType));
        }
    }

    /** The user's function, for its life cycle, and the way to call it with one row of each input. */
    public record Selection<O>(MapFunction<?, O> function, MapFunction<@Nullable Object[], O> call)
            implements Serializable {}

    /** An input at run time. */
    record Part(String label, TypeInformation<?> keyType, TypeInformation<?> type, boolean many, boolean required)
            implements Serializable {}

    public static <K, T, O> ChangeFeedTable<T, O> wire(
            String uid,
            TypeInformation<K> keyType,
            List<Source<K, ?>> sources,
            TypeInformation<T> resultKeyType,
            boolean keyedByRow,
            Selection<O> selection,
            TypeInformation<O> resultType) {
        List<Part> parts = new ArrayList<>();
        List<String> settings = new ArrayList<>();
        for (Source<K, ?> source : sources) {
            ChangeFeedTable<?, ?> table = source.table();
            boolean many = source.key() != null;
            parts.add(new Part("input" + parts.size(), table.keyType(), table.valueType(), many, source.required()));
            settings.add((source.required() ? "inner " : "left ") + table.uid() + (many ? " by selector" : ""));
        }
        StateSignature signature =
                new StateSignature("multi-join", 2, String.join(", ", settings) + (keyedByRow ? "" : "; per key"));
        TableOperatorBuilder join = new TableOperatorBuilder(uid, signature, keyType);
        for (int i = 0; i < sources.size(); i++) {
            sources.get(i).wire(join, uid + "-routes-" + i, parts.get(i).label(), keyType);
        }
        var env = sources.get(0).table().feed().stream().getExecutionEnvironment();
        KeyCodec<T> rowKeys = keyedByRow ? KeyCodec.of(resultKeyType, env) : null;
        var plan = new MultiJoinPlan<>(keyType, parts, rowKeys, selection, resultType);
        ChangeFeed<O> feed = join.build(resultType, lane -> new MultiJoinLogic<>(lane, plan));
        return ChangeFeedTable.settled(uid, feed, resultKeyType, resultType, false);
    }
}

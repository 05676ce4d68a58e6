package dev.braid.join.internal.table;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Emits what one changed row does to one combination of a multi-join. Old results are recomputed, never stored. */
final class MultiJoinResults<O> {
    private final Lane<KeyedChange<O>> lane;
    private final MultiJoinPlan<O> plan;
    private final TypeSerializer<O> serializer;
    private final KeyCodec<?> joinKeys;
    private final List<KeyCodec<?>> inputKeys = new ArrayList<>();
    private final @Nullable KeyCodec<Row> rowKeys;
    private final DataOutputSerializer oldBytes = new DataOutputSerializer(256);
    private final DataOutputSerializer newBytes = new DataOutputSerializer(256);
    private final KeyGroupCounter computed;

    /** What the changed input gives a combination: a row, or the nulls of a left input that has none. */
    record Filling(@Nullable Key key, @Nullable Object row) {
        static final Filling NULLS = new Filling(null, null);
    }

    /** One change of one input. A null filling means no combination at all. */
    record Step(
            int input,
            KeyedChange<Object> change,
            long time,
            @Nullable Filling before,
            @Nullable Filling after) {}

    @SuppressWarnings("unchecked") // The builder made that codec from a row type.
    MultiJoinResults(Lane<KeyedChange<O>> lane, MultiJoinPlan<O> plan) throws Exception {
        this.lane = lane;
        this.plan = plan;
        lane.context().adopt(plan.selection().function());
        serializer = lane.context().serializer(plan.resultType());
        joinKeys = new KeyCodec<>(lane.context().serializer(plan.keyType()));
        plan.parts().forEach(part -> inputKeys.add(new KeyCodec<>(lane.context().serializer(part.keyType()))));
        rowKeys = (KeyCodec<Row>) plan.rowKeys();
        computed = lane.metrics().count("pairs");
    }

    void emit(Step step, Combinations others) throws Exception {
        Filling before = step.before();
        Filling after = step.after();
        Key route = step.change().route();
        int group = lane.groups().of(route);
        computed.add(group, after == null ? 0 : 1);
        long time = step.time() == Times.START
                ? step.time()
                : lane.resultTime(group, Math.max(step.time(), others.latestTime()));

        lane.context().select(route);
        O old = before == null ? null : plan.selection().call().map(others.rowsWith(before.row()));
        Key oldKey = before == null || old == null ? null : keyOf(step, before, others);
        if (old != null && after != null) {
            write(old, oldBytes);
        }
        O now = after == null ? null : plan.selection().call().map(others.rowsWith(after.row()));
        Key newKey = after == null || now == null ? null : keyOf(step, after, others);
        if (oldKey != null && !oldKey.equals(newKey)) {
            lane.emit(KeyedChange.of(oldKey, null), time);
        }
        if (newKey != null && now != null && !(newKey.equals(oldKey) && isAsBefore(now))) {
            lane.emit(KeyedChange.of(newKey, now), time);
        }
    }

    /** With the join's key in it, no two subtasks ever emit one result key, so a row can move without a race. */
    private Key keyOf(Step step, Filling filling, Combinations others) throws IOException {
        Key route = step.change().route();
        if (rowKeys == null) {
            return route;
        }
        List<@Nullable Object> fields = new ArrayList<>();
        fields.add(route.isNull() ? null : joinKeys.decode(route));
        for (int input = 0; input < inputKeys.size(); input++) {
            if (plan.parts().get(input).many()) {
                Key key = input == step.input() ? filling.key() : others.keyOf(input);
                fields.add(key == null ? null : inputKeys.get(input).decode(key));
            }
        }
        return rowKeys.encode(Row.of(fields.toArray()));
    }

    private boolean isAsBefore(O result) throws IOException {
        write(result, newBytes);
        return oldBytes.wrapAsByteBuffer().equals(newBytes.wrapAsByteBuffer());
    }

    private void write(O result, DataOutputSerializer buffer) throws IOException {
        buffer.clear();
        serializer.serialize(result, buffer);
    }
}

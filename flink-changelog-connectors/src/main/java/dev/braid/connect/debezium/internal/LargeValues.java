package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Backfill.Kept;
import dev.braid.connect.debezium.internal.Relay.Parcel;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Fills a row's gaps from the large values that the current key last had.
 *
 * <p>A row whose primary key changes needs values that another subtask holds, and may change key again before they
 * arrive. Such rows go to the {@link KeyChangeMatcher} until they are whole again.
 */
final class LargeValues {
    static final JsonRecord NOTHING = JsonRecord.of(Map.of());

    final ValueStateDescriptor<Kept> descriptor =
            new ValueStateDescriptor<>("braid.debezium.large.v1", InferredTypes.of(Kept.class));

    private final TableSpec spec;
    private final ValueState<Kept> state;
    private final Consumer<ChangeEvent> whole;
    private final Consumer<Parcel> toMatcher;

    LargeValues(TableSpec spec, KeyedStateStore store, Consumer<ChangeEvent> whole, Consumer<Parcel> toMatcher) {
        this.spec = spec;
        this.state = store.getState(descriptor);
        this.whole = whole;
        this.toMatcher = toMatcher;
    }

    /**
     * Sends the event on, filled or to be filled.
     *
     * @param anyLength whether the connector leaves out short values and nulls too, as Oracle's does with LOBs
     * @return whether the key then has values, here or with the matcher
     */
    boolean pass(Event event, boolean anyLength) throws IOException {
        if (spec.keepsNoValues()) {
            whole.accept(event);
            return false;
        }
        Kept kept = state.value();
        JsonRecord values = kept == null ? NOTHING : kept.values();
        JsonRecord row = event.row();
        boolean lacks = event.incomplete() || NullArrays.anyDeclared(event.unsure(), spec);
        if (event.keyChange() || (values == null && (lacks || event.unsure() != null))) {
            toMatcher.accept(new Parcel(event, values));
            // The old key's values stay for its history's last day, as its changes may come again unrecognised.
            return keep(
                    kept, row == null && event.isPairedByKeys() ? values : lacks ? null : worthKeeping(row, anyLength));
        }
        Event filled = event;
        if (values == null) {
            release(event.key());
        } else if (row != null && (lacks || event.unsure() != null)) {
            filled = event.withRow(NullArrays.settle(Gaps.fill(row, values), event.unsure(), values, spec));
        }
        whole.accept(filled);
        return keep(kept, worthKeeping(filled.row(), anyLength));
    }

    /** Drops the values of the current key, wherever they are. */
    void forget(String key) throws IOException {
        Kept kept = state.value();
        if (kept != null) {
            state.clear();
            if (kept.values() == null && !spec.keepsNoValues()) {
                release(JsonRecord.parse(key));
            }
        }
    }

    private void release(@Nullable JsonRecord key) {
        toMatcher.accept(new Parcel(Event.removal(key, Change.NO_VERSION, 0, false, Relay.RELEASE), NOTHING));
    }

    private JsonRecord worthKeeping(@Nullable JsonRecord row, boolean anyLength) {
        return row == null ? NOTHING : Gaps.worthKeeping(row, spec.large(), anyLength);
    }

    private boolean keep(@Nullable Kept old, @Nullable JsonRecord values) throws IOException {
        if (NOTHING.equals(values)) {
            if (old != null) {
                state.clear();
            }
        } else if (old == null || values == null || !values.equals(old.values())) {
            state.update(new Kept(Change.NO_VERSION, false, values, false));
        }
        return !NOTHING.equals(values);
    }
}

package dev.braid.join.internal.keyed;

import dev.braid.common.Times;
import dev.braid.engine.index.TimedRows.Verdict;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;

/** Each element is an entry, so an append reads nothing. Its stamp is its time, and its mark orders the list. */
final class HostedListState<T> extends PackedState<T> implements ListState<T> {
    private static final String NO_NULLS = "A ListState cannot hold null";

    private final KeyGroups groups;
    private final KeyGroupCounter appended;

    private record Element<T>(long place, long stamp, T value) {}

    HostedListState(Parts parts, ListStateDescriptor<T> descriptor) throws Exception {
        super(parts, descriptor.getElementSerializer());
        groups = parts.context().storage().groups();
        appended = parts.context().storage().counters().counter(parts.name() + ".appended", 0);
    }

    @Override
    public List<T> get() throws Exception {
        List<Element<T>> elements = new ArrayList<>();
        rows.scan(key(), Times.START, Times.END, (same, entry) -> {
            if (!ttl.isAlive(stampOf(entry))) {
                return Verdict.REMOVE;
            }
            elements.add(new Element<>(entry.mark(), stampOf(entry), entry.row()));
            return Verdict.KEEP;
        });
        elements.sort(Comparator.comparingLong(Element::place));
        List<T> values = new ArrayList<>(elements.size());
        boolean refreshes = false;
        for (Element<T> element : elements) {
            values.add(element.value());
            refreshes |= ttl.isRefreshedByRead(element.stamp());
        }
        if (refreshes) {
            update(values);
        }
        // Under a TTL, Flink too refuses a change through the iterator.
        return ttl.isOn() ? Collections.unmodifiableList(values) : values;
    }

    @Override
    public void add(T value) throws IOException {
        append(key(), value, ttl.now());
    }

    /** A stock list is one value, in which a byte stands between the elements. */
    @Override
    StockEntry.Reader inherit(StockState stock, StockState.Declaration stored) {
        var values = new StockValues<>(stock, stored.name(), stored.type().part(0), serializer, ttl);
        return entry -> {
            if (rows.holdsAtLeast(entry.key(), 1)) {
                throw values.collision(entry);
            }
            while (entry.value().available() > 0) {
                StockValues.Stamped<T> element = values.read(entry.value());
                if (ttl.isAlive(element.stamp())) {
                    append(entry.key(), element.value(), element.stamp());
                }
                entry.value().skipBytes(1);
            }
        };
    }

    private void append(Key key, T value, long stamp) throws IOException {
        RowBytes bytes = rows.state().encode(Objects.requireNonNull(value, NO_NULLS));
        int group = groups.of(key);
        appended.add(group, 1);
        rows.add(key, stamp, 0, appended.get(group), bytes);
        ttl.wakeFor(stamp);
    }

    @Override
    public void addAll(List<T> values) throws IOException {
        requireNoNulls(values);
        for (T value : values) {
            add(value);
        }
    }

    @Override
    public void update(List<T> values) throws Exception {
        requireNoNulls(values);
        clear(key());
        addAll(values);
    }

    /** Before any change, so that a refused list leaves the old one whole. */
    private static void requireNoNulls(List<?> values) {
        values.forEach(value -> Objects.requireNonNull(value, NO_NULLS));
    }

    @Override
    long stampOf(Cursor<T> entry) {
        return entry.order();
    }

    @Override
    long markAfterMove(Cursor<T> entry) {
        return entry.mark();
    }
}

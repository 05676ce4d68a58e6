package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.engine.types.InferredTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;

/**
 * The transactions of one subtask that lack their marker or some of their rows. A row's key and its place in its
 * transaction tell a repeat. The first few rows share one value, so that a small transaction costs point reads alone.
 */
public final class Transactions {
    static final String STATE = "braid.steps.transactions.v1";

    private static final int INLINE = 16;

    /**
     * Checkpoints hold this class by name.
     *
     * @param ticket null until the marker comes
     * @param time of its first row
     * @param places in older checkpoints, a bit for each of the first places that has arrived
     * @param held the first rows, while there is no ticket
     * @param large whether later rows have arrived
     * @param ids of the first rows. Older checkpoints lack them
     */
    public record Open(
            @Nullable Ticket ticket,
            long step,
            long time,
            long arrived,
            int places,
            List<Item.Row> held,
            boolean large,
            @Nullable List<Long> ids) {
        boolean whole() {
            return ticket != null && ticket.isCounted() && arrived >= ticket.rows();
        }
    }

    /** Takes a row whose step is known. */
    @FunctionalInterface
    interface Release {
        void emit(Item.Row row, long version, long step);
    }

    private final KeyedStateBackend<String> backend;
    private final ValueState<Open> open;

    /** By id or, in older checkpoints, by place. A released row leaves null. */
    private final MapState<Long, Item.@Nullable Row> overflow;

    private final Release release;

    /** How many transactions of each step have their marker and lack rows. */
    private final NavigableMap<Long, Integer> unfinished = new TreeMap<>();

    private long waiting;

    Transactions(KeyedStateStore store, KeyedStateBackend<String> backend, Release release) {
        this.backend = backend;
        this.open = store.getState(new ValueStateDescriptor<>(STATE, InferredTypes.of(Open.class)));
        this.overflow =
                store.getMapState(new MapStateDescriptor<>("braid.steps.overflow.v1", Types.LONG, Item.Row.TYPE));
        this.release = release;
    }

    /** The first step that lacks rows, or the end of time. */
    long firstUnfinished() {
        return unfinished.isEmpty() ? Times.END : unfinished.firstKey();
    }

    /** How many transactions have rows and no marker. */
    long waiting() {
        return waiting;
    }

    /** The transaction whose id is the current key, or null if it has nothing waiting. */
    @Nullable
    Open current() throws IOException {
        return open.value();
    }

    /** Visits every transaction, with its id as the current key. The visitor must not change state. */
    void forEach(BiConsumerWithException<String, Open, IOException> visitor) throws IOException {
        try (Stream<String> keys = backend.getKeys(STATE, VoidNamespace.INSTANCE)) {
            for (Iterator<String> ids = keys.iterator(); ids.hasNext(); ) {
                String id = ids.next();
                backend.setCurrentKey(id);
                visitor.accept(id, Objects.requireNonNull(open.value()));
            }
        }
    }

    void restored(Open transaction) {
        count(transaction, 1);
    }

    /** Takes a row of the current key's transaction, and returns whether that is then whole. */
    boolean row(Item.Row row) throws Exception {
        Open old = open.value();
        Open was = old == null ? new Open(null, 0, row.event().time(), 0, 0, List.of(), false, null) : old;
        Ticket ticket = was.ticket();
        long place = row.event().order();
        long id = idOf(row);
        List<Long> ids = new ArrayList<>(Objects.requireNonNullElse(was.ids(), List.of()));
        if (ids.contains(id)
                || (place <= INLINE && (was.places() & 1 << place) != 0)
                || (was.large() && (overflow.contains(id) || overflow.contains(place)))) {
            return false;
        }
        boolean inline = ids.size() < INLINE;
        List<Item.Row> held = new ArrayList<>(was.held());
        if (inline) {
            ids.add(id);
        } else {
            overflow.put(id, ticket == null ? row : null);
        }
        if (ticket != null) {
            release.emit(row, ticket.versionOf(row.event()), was.step());
        } else if (inline) {
            held.add(row);
        }
        return replace(
                old,
                new Open(
                        ticket,
                        was.step(),
                        was.time(),
                        was.arrived() + 1,
                        was.places(),
                        held,
                        was.large() || !inline,
                        ids));
    }

    /** Negative, unlike a place. Two keys can share a place if the connector has counted from 1 again. */
    private static long idOf(Item.Row row) {
        long place = row.event().order() << Integer.SIZE;
        return Long.MIN_VALUE
                | place
                | Integer.toUnsignedLong((row.topic() + row.event().key()).hashCode());
    }

    /** Gives the current key's transaction its step, and returns whether it is then whole. */
    boolean ticket(Ticket ticket, long step) throws Exception {
        Open old = open.value();
        if (old == null) {
            return replace(null, new Open(ticket, step, ticket.time(), 0, 0, new ArrayList<>(), false, null));
        }
        old.held().forEach(row -> release.emit(row, ticket.versionOf(row.event()), step));
        if (old.large()) {
            for (Item.Row row : overflow.values()) {
                if (row != null) {
                    release.emit(row, ticket.versionOf(row.event()), step);
                }
            }
        }
        return replace(
                old,
                new Open(
                        ticket,
                        step,
                        old.time(),
                        old.arrived(),
                        old.places(),
                        new ArrayList<>(),
                        old.large(),
                        old.ids()));
    }

    void drop(Open transaction) {
        count(transaction, -1);
        clear(transaction);
    }

    private boolean replace(@Nullable Open old, Open now) throws IOException {
        if (old != null) {
            count(old, -1);
        }
        if (!now.whole()) {
            count(now, 1);
            open.update(now);
        } else if (old != null || now.large()) {
            clear(now);
        }
        return now.whole();
    }

    private void clear(Open transaction) {
        open.clear();
        if (transaction.large()) {
            overflow.clear();
        }
    }

    private void count(Open transaction, int change) {
        if (transaction.ticket() == null) {
            waiting += change;
        } else {
            unfinished.merge(transaction.step(), change, (a, b) -> a + b == 0 ? null : a + b);
        }
    }
}

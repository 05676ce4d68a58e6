package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.view.step.internal.debezium.Item.Marker;
import dev.braid.view.step.internal.debezium.Sequencer.Held;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The truncates of MySQL and MariaDB that wait for their turn in the {@link Sequencer}. They have no markers, so only
 * their GTIDs and times say between which transactions they belong.
 */
final class PendingTruncates {
    private static final Comparator<Held> COMMIT_ORDER = Comparator.comparingLong(
                    (Held held) -> held.marker().time())
            .thenComparingLong(held -> gtid(held.marker()).number());

    private final List<Held> waiting = new ArrayList<>();

    /** The last number of each source. After a restore the first marker is taken to follow a gap. */
    private final Map<String, Long> gtids = new HashMap<>();

    void add(Held truncate) {
        waiting.add(truncate);
        waiting.sort(COMMIT_ORDER);
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** Returns a copy, for a checkpoint. */
    List<Held> toList() {
        return new ArrayList<>(waiting);
    }

    /** Notes a marker's GTID, and tells whether one was skipped before it, which may be a truncate that is unread. */
    boolean followsGap(Marker marker) {
        Gtid id = Gtid.of(marker.transaction());
        Long before = id == null ? null : gtids.put(id.source(), id.number());
        return id != null && (before == null || id.number() != before + 1);
    }

    /** Whether the first truncate goes before this marker, once the barriers up to {@code through} have passed. */
    boolean hasOneBefore(Held next, long through) {
        return !waiting.isEmpty() && precedes(waiting.get(0), next, through);
    }

    /** Whether the first truncate needs no later barrier than {@code through}. */
    boolean hasOneThrough(long through) {
        return !waiting.isEmpty() && waiting.get(0).barrier() <= through;
    }

    Marker removeFirst() {
        return waiting.remove(0).marker();
    }

    private static boolean precedes(Held truncate, Held next, long through) {
        if (next.marker().role() == Marker.Role.LOOSE) {
            return truncate.barrier() <= through && (truncate.barrier() < next.barrier() || through == Times.END);
        }
        if (next.marker().role() == Marker.Role.SNAPSHOT) {
            return truncate.marker().time() <= next.marker().position();
        }
        Gtid own = gtid(truncate.marker());
        Gtid other = Gtid.of(next.marker().transaction());
        long ahead = next.marker().time() - truncate.marker().time();
        if (other == null || !other.source().equals(own.source())) {
            return ahead > 0;
        }
        // Numbers start again on another server. A marker is never dated before a truncate that it follows by much.
        return ahead > (own.number() < other.number() ? -Sequencer.SKEW_MILLIS : Sequencer.SKEW_MILLIS);
    }

    private static Gtid gtid(Marker truncate) {
        return Objects.requireNonNull(Gtid.of(truncate.transaction()));
    }
}

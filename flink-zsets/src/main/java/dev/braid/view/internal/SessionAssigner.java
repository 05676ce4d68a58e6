package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Session windows. A row is within a gap of at most two sessions, the nearest on each side, and then makes them one.
 * It is late if one of those has closed. It is also late if a session of this row alone would have closed, unless it
 * lies within an open one: the closed session that it might extend has been forgotten.
 */
final class SessionAssigner<T> extends WindowAssigner<T> {
    private final Set<Long> changed = new HashSet<>();

    /** The last row's session, which the next row mostly extends without a visit to state. */
    private @Nullable StoredWindow current;

    private GroupValues[] values = {};

    /** The start of the session after the current one. */
    private long nextStart;

    SessionAssigner(WindowLogic<?, T, ?> logic, StepSlice slice, byte[] key, long watermark) {
        super(logic, slice, key, watermark);
    }

    @Override
    boolean add(T row, long time, long weight) throws Exception {
        StoredWindow session = current;
        if (session == null || !isNear(session, time) || Times.plus(time, spec.size()) >= nextStart) {
            store();
            session = sessionOf(time);
            if (session == null) {
                return false;
            }
            current = session;
            values = logic.aggregates.values(slice, session.prefix());
            StoredWindow next = StoredWindow.after(slice, key, Math.max(time, session.end));
            nextStart = next == null ? Times.END : next.start;
            changed.add(session.name);
        }
        session.start = Math.min(session.start, time);
        session.end = Math.max(session.end, time);
        session.rows += weight;
        logic.aggregates.add(session.openAccumulators(), values, row, weight);
        return true;
    }

    @Override
    Collection<Long> store() throws IOException {
        if (current != null) {
            current.store(logic, slice);
            current = null;
        }
        return changed;
    }

    private boolean isNear(StoredWindow session, long time) {
        return Times.minus(session.start, spec.size()) <= time && time <= Times.plus(session.end, spec.size());
    }

    /** Finds, makes or merges the session of a time. Returns null if the time is late. */
    private @Nullable StoredWindow sessionOf(long time) throws Exception {
        List<StoredWindow> near = new ArrayList<>(2);
        addIfNear(StoredWindow.atOrBefore(slice, key, time), time, near);
        addIfNear(StoredWindow.after(slice, key, time), time, near);
        if (near.stream().anyMatch(StoredWindow::isClosed)
                || (spec.closesAt(time) <= watermark
                        && near.stream().noneMatch(session -> session.start <= time && time <= session.end))) {
            return null;
        }
        if (near.size() < 2) {
            return near.isEmpty() ? logic.create(slice, key, time, time) : near.get(0);
        }
        // The smaller is moved, so each distinct value moves a logarithmic number of times.
        boolean firstIsLarger = near.get(0).rows >= near.get(1).rows;
        return merge(near.get(firstIsLarger ? 0 : 1), near.get(firstIsLarger ? 1 : 0));
    }

    private void addIfNear(@Nullable StoredWindow session, long time, List<StoredWindow> near) {
        if (session != null && isNear(session, time)) {
            near.add(session);
        }
    }

    private StoredWindow merge(StoredWindow kept, StoredWindow other) throws Exception {
        logic.aggregates.merge(
                kept.openAccumulators(),
                logic.aggregates.values(slice, kept.prefix()),
                other.openAccumulators(),
                logic.aggregates.values(slice, other.prefix()));
        kept.start = Math.min(kept.start, other.start);
        kept.end = Math.max(kept.end, other.end);
        kept.rows += other.rows;
        other.removeValues(slice, WorkBudget.unlimited());
        other.removeHead(slice);
        changed.add(other.name);
        return kept;
    }
}

package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.RowBytes;
import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Turns upserts and deletes into a Z-set. A key's changes in a step are folded, and the outcome is compared with the
 * stored row. They wait in the order in which they apply: snapshot rows, then by version, then by arrival.
 */
final class UpsertLogic<K, V> extends StepLogic<Weighted<V>> {
    /** Marks the outcome of a key's earlier changes, put back when the turn ran out. */
    private static final int FOLDED = 1;

    private static final int SNAPSHOT = 2;

    /** The mark is no version but the time of writing, which the stored row keeps, to turn older changes away. */
    private static final int WRITTEN = 4;

    /** The id of a truncate, before every key. */
    private static final byte[] TRUNCATE = Cursor.NO_ID;

    private final @Nullable ValueMerger<V> merger;
    private final KeyGroupCounter truncatedStep;
    private final KeyGroupCounter truncatedVersion;

    UpsertLogic(OperatorContext<Weighted<V>> context, TypeInformation<V> rowType, @Nullable ValueMerger<V> merger)
            throws Exception {
        super(context, List.of(rowType));
        this.merger = merger == null ? null : context.adopt(merger);
        this.truncatedStep = context.storage().counters().counter("truncatedStep", 0);
        this.truncatedVersion = context.storage().counters().counter("truncatedVersion", 0);
    }

    @Override
    public RowReceiver<Change<K, V>> receiver(int input) {
        return input == 0 ? this::accept : (key, truncate, step) -> acceptTruncate(truncate, step);
    }

    private void accept(Key key, Change<K, V> change, long step) throws IOException {
        byte[] id = Ids.plus(Ids.of(key), change.isSnapshot() ? 0 : 1);
        boolean written = change.version() == Change.NO_VERSION && change.writtenAt() != Change.NO_VERSION;
        long mark = written ? change.writtenAt() : change.version();
        id = Ids.plus(id, mark ^ Long.MIN_VALUE, Long.BYTES);
        RowBytes row = change.isUpsert() ? encode(0, change.value()) : null;
        open.append(
                admit(key, step), step, id, (change.isSnapshot() ? SNAPSHOT : 0) | (written ? WRITTEN : 0), mark, row);
    }

    private void acceptTruncate(Change<K, V> truncate, long step) throws IOException {
        if (truncate.version() == Change.NO_VERSION) {
            throw new JobStoppedException("A truncate without a version reached \"" + context.uid() + "\", so its place"
                    + " among the changes of its step is unknown. Give it and them one with Change.withVersion");
        }
        for (int group = 0; group < context.storage().groups().count(); group++) {
            admit(group, step);
            try (Cursor<Cell> entries = open.open(group, step)) {
                long earlier = entries.find(step, TRUNCATE) ? entries.mark() : Change.NO_VERSION;
                entries.put(step, TRUNCATE, 0, Math.max(earlier, truncate.version()), null);
            }
        }
    }

    @Override
    void work(StepSlice slice) throws Exception {
        byte[] id = slice.due().id();
        if (id.length == 0) {
            truncate(slice);
        } else {
            fold(slice, Ids.keyPart(id));
        }
    }

    @Override
    long replay(StepSlice slice, long mark, long resumeAt) throws IOException {
        context.emit(Weighted.of(slice.rows().row().get(), 1), mark);
        return 0;
    }

    private void truncate(StepSlice slice) throws IOException {
        if (slice.rows().first() && slice.rows().order() == StepSlice.ROWS) {
            context.emit(Weighted.of(slice.rows().row().get(), -1), slice.step());
            slice.rows().remove();
        } else {
            truncatedStep.set(slice.group(), slice.step());
            truncatedVersion.set(slice.group(), slice.due().mark());
            slice.due().remove();
        }
    }

    private void fold(StepSlice slice, byte[] key) throws Exception {
        Cursor<Cell> due = slice.due();
        Cursor<Cell> rows = slice.rows();
        RowBytes stored = rows.find(StepSlice.ROWS, key) ? rows.rowBytes() : null;
        RowBytes current = stored;
        long storedAt = stored != null ? rows.mark() : has(due, WRITTEN) ? RecentDeletes.writtenAt(rows, key) : 0;
        long writtenAt = storedAt;
        boolean first = true;
        do {
            boolean written = has(due, WRITTEN);
            if (!isTruncated(slice) && !(written && due.mark() < writtenAt)) {
                current = due.hasRow() ? merged(current, due) : null;
                writtenAt = written ? due.mark() : writtenAt;
            }
            if (!first && slice.budget().isSpent()) {
                due.put(slice.step(), due.id(), FOLDED | WRITTEN, writtenAt, current);
                return;
            }
            first = false;
        } while (slice.nextDue(key));

        if (stored != null && current != null && stored.sameAs(current)) {
            if (writtenAt != storedAt) {
                rows.replace(writtenAt, 0, 0, current);
            }
            return;
        }
        if (stored != null) {
            context.emit(Weighted.of(decode(stored), -1), slice.step());
        }
        if (current != null) {
            context.emit(Weighted.of(decode(current), 1), slice.step());
        }
        if (stored == null && current != null) {
            rows.put(StepSlice.ROWS, key, 0, writtenAt, current);
        } else if (current != null) {
            rows.replace(writtenAt, 0, 0, current);
        } else if (stored != null) {
            rows.remove();
        }
        if (current == null && writtenAt > 0) {
            RecentDeletes.add(rows, key, writtenAt, context.clock());
        }
    }

    private boolean isTruncated(StepSlice slice) {
        long version =
                has(slice.due(), WRITTEN) ? Change.NO_VERSION : slice.due().mark();
        return truncatedStep.get(slice.group()) == slice.step()
                && (has(slice.due(), SNAPSHOT)
                        || (version != Change.NO_VERSION && version <= truncatedVersion.get(slice.group())));
    }

    private static boolean has(Cursor<Cell> entry, int flag) {
        return (entry.flags() & flag) != 0;
    }

    private RowBytes merged(@Nullable RowBytes current, Cursor<Cell> upsert) throws Exception {
        if (merger == null || has(upsert, FOLDED)) {
            return upsert.rowBytes();
        }
        V before = current == null ? null : decode(current);
        return encode(0, merger.merge(before, upsert.row().get())).copy();
    }
}

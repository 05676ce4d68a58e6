package dev.braid.view.internal;

import dev.braid.table.Change;
import dev.braid.table.ValueMerger;
import dev.braid.common.JobStoppedException;
import dev.braid.engine.operator.Core;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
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
    /** Marks the outcome of a key's earlier changes, put back when the chunk ran out. */
    private static final int FOLDED = 1;

    private static final int SNAPSHOT = 2;

    /** The mark is no version but the time of writing, which the stored row keeps, to turn older changes away. */
    private static final int WRITTEN = 4;

    /** The id of a truncate, before every key. */
    private static final byte[] TRUNCATE = Cursor.NO_ID;

    private final @Nullable ValueMerger<V> merger;
    private final Column truncatedStep;
    private final Column truncatedVersion;

    UpsertLogic(Core<Weighted<V>> core, TypeInformation<V> rowType, @Nullable ValueMerger<V> merger) throws Exception {
        super(core, List.of(rowType));
        this.merger = merger == null ? null : core.adopt(merger);
        this.truncatedStep = core.storage().ledger().column("truncatedStep", 0);
        this.truncatedVersion = core.storage().ledger().column("truncatedVersion", 0);
    }

    @Override
    public Inlet<Change<K, V>> inlet(int input) {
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
            throw new JobStoppedException("A truncate without a version reached \"" + core.uid() + "\", so its place"
                    + " among the changes of its step is unknown. Give it and them one with Change.withVersion");
        }
        for (int group = 0; group < core.storage().groups().count(); group++) {
            admit(group, step);
            try (Cursor<Cell> entries = open.open(group, step)) {
                long earlier = entries.find(step, TRUNCATE) ? entries.mark() : Change.NO_VERSION;
                entries.put(step, TRUNCATE, 0, Math.max(earlier, truncate.version()), null);
            }
        }
    }

    @Override
    void work(Turn turn) throws Exception {
        byte[] id = turn.due().id();
        if (id.length == 0) {
            truncate(turn);
        } else {
            fold(turn, Ids.keyPart(id));
        }
    }

    private void truncate(Turn turn) throws IOException {
        if (turn.rows().first() && turn.rows().order() == Turn.ROWS) {
            core.emit(Weighted.of(turn.rows().row().get(), -1), turn.step());
            turn.rows().remove();
        } else {
            truncatedStep.set(turn.group(), turn.step());
            truncatedVersion.set(turn.group(), turn.due().mark());
            turn.due().remove();
        }
    }

    private void fold(Turn turn, byte[] key) throws Exception {
        Cursor<Cell> due = turn.due();
        Cursor<Cell> rows = turn.rows();
        RowBytes stored = rows.find(Turn.ROWS, key) ? rows.rowBytes() : null;
        RowBytes current = stored;
        long storedAt = stored != null ? rows.mark() : has(due, WRITTEN) ? RecentDeletes.writtenAt(rows, key) : 0;
        long writtenAt = storedAt;
        boolean first = true;
        do {
            boolean written = has(due, WRITTEN);
            if (!isTruncated(turn) && !(written && due.mark() < writtenAt)) {
                current = due.hasRow() ? merged(current, due) : null;
                writtenAt = written ? due.mark() : writtenAt;
            }
            if (!first && turn.chunk().isSpent()) {
                due.put(turn.step(), due.id(), FOLDED | WRITTEN, writtenAt, current);
                return;
            }
            first = false;
        } while (turn.nextDue(key));

        if (stored != null && current != null && stored.sameAs(current)) {
            if (writtenAt != storedAt) {
                rows.replace(writtenAt, 0, 0, current);
            }
            return;
        }
        if (stored != null) {
            core.emit(Weighted.of(decode(stored), -1), turn.step());
        }
        if (current != null) {
            core.emit(Weighted.of(decode(current), 1), turn.step());
        }
        if (stored == null && current != null) {
            rows.put(Turn.ROWS, key, 0, writtenAt, current);
        } else if (current != null) {
            rows.replace(writtenAt, 0, 0, current);
        } else if (stored != null) {
            rows.remove();
        }
        if (current == null && writtenAt > 0) {
            RecentDeletes.add(rows, key, writtenAt, core.clock());
        }
    }

    private boolean isTruncated(Turn turn) {
        long version = has(turn.due(), WRITTEN) ? Change.NO_VERSION : turn.due().mark();
        return truncatedStep.get(turn.group()) == turn.step()
                && (has(turn.due(), SNAPSHOT)
                        || (version != Change.NO_VERSION && version <= truncatedVersion.get(turn.group())));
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

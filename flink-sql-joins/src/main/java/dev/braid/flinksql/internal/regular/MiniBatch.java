package dev.braid.flinksql.internal.regular;

import dev.braid.engine.keys.Key;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One input's changes in a mini-batch, folded for each row into their net effect. Rows keep the order in which they
 * first came. It is on the heap, bounded by {@code table.exec.mini-batch.size} as Flink's is, and empty at a barrier.
 */
final class MiniBatch {
    private final ChangelogHalf join;
    private final Map<RowId, Folded> rows = new LinkedHashMap<>();

    /** @param identity the unique key or the whole row, or null if the join key has one row at most */
    private record RowId(Key key, @Nullable Object identity) {}

    MiniBatch(ChangelogHalf join) {
        this.join = join;
    }

    void add(Key key, RowChange change) throws Exception {
        ChangelogSide side = join.own.plan;
        RowData row = change.row();
        // Nothing is stored under a null key that could say whether an addition replaces a row, so those stay apart.
        Object identity = key.isNull()
                ? new Object()
                : switch (side.identity()) {
                    case JOIN_KEY -> null;
                    case UNIQUE_KEY -> side.uniqueKeyOf(row);
                    case WHOLE_ROW -> row;
                };
        RowId id = new RowId(key, identity);
        Folded folded = rows.computeIfAbsent(id, first -> join.own.isUnique() ? new Replacement() : new Copies());
        if (!folded.add(change)) {
            rows.remove(id);
        }
    }

    void flush() throws Exception {
        for (Map.Entry<RowId, Folded> row : rows.entrySet()) {
            row.getValue().applyTo(join, row.getKey().key());
        }
        rows.clear();
    }

    /** The net effect of the changes to one row. */
    private interface Folded {
        /** Returns whether any effect is left. */
        boolean add(RowChange change);

        void applyTo(ChangelogHalf join, Key key) throws Exception;
    }

    /** For a row without a unique key: how many copies are added or retracted. */
    private static final class Copies implements Folded {
        private @Nullable RowChange change;
        private long copies;

        @Override
        public boolean add(RowChange next) {
            if (change == null || change.adds() == next.adds()) {
                change = next;
                copies++;
            } else {
                copies--;
            }
            return copies > 0;
        }

        @Override
        public void applyTo(ChangelogHalf join, Key key) throws Exception {
            for (long left = copies; change != null && left > 0; left--) {
                join.apply(key, change);
            }
        }
    }

    /** For a unique key: the retraction of the row from before the batch, and the row that is left at its end. */
    private static final class Replacement implements Folded {
        private @Nullable RowChange retraction;
        private @Nullable RowChange addition;

        /** A row that came and went with no retraction before it. It may have replaced one that is stored. */
        private @Nullable RowData passed;

        @Override
        public boolean add(RowChange change) {
            if (change.adds()) {
                addition = change;
                return true;
            } else if (retraction != null) {
                retraction = new RowChange(retraction.row(), change.kind());
            } else if (addition != null) {
                passed = addition.row();
            } else if (passed == null) {
                retraction = change;
            }
            addition = null;
            return true;
        }

        @Override
        public void applyTo(ChangelogHalf join, Key key) throws Exception {
            if (passed != null) {
                join.deleteStored(key, passed);
            }
            if (retraction != null && addition != null) {
                join.update(key, retraction, addition);
            } else if (retraction != null) {
                join.apply(key, retraction);
            } else if (addition != null) {
                join.apply(key, addition);
            }
        }
    }
}

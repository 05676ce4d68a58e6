package dev.braid.view.internal;

import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.util.Arrays;

/**
 * Rows with weights, as lasting entries under a prefix. A row's id is the prefix and a sequence number, never the row's
 * bytes, so it stays valid when the row's type evolves. The first few rows of a prefix are found by comparing bytes;
 * later ones through an index of checksums, which is rebuilt when a restore has changed the serializers.
 */
final class WeightedRows {
    /** The flags below this one are the operator's. */
    private static final int INDEXED = 0x40;

    private static final int SCANNED = 16;

    private final GroupTrees<Cell> index;
    private final long fingerprint;

    /** Whether the last search met so many rows that the next one under its prefix needs the index. */
    private boolean crowded;

    WeightedRows(GroupTrees<Cell> rows, PagedState<Cell> places, long fingerprint) throws IOException {
        this.index = new GroupTrees<>(places, 0);
        this.fingerprint = fingerprint;
        for (int group = 0; group < index.count(); group++) {
            try (Cursor<Cell> ofGroup = index.open(group)) {
                if (ofGroup.size() > 0 && ofGroup.tag() != fingerprint) {
                    rebuild(rows, group, ofGroup);
                }
            }
        }
    }

    /**
     * How much of a change an entry takes. A retraction stops at zero, because rows that lost the field which told them
     * apart are equal and still have an entry each.
     */
    static long portion(long held, long change) {
        return held > 0 ? Math.max(change, -held) : change;
    }

    /** Moves the turn's cursor to the row. */
    boolean find(StepSlice slice, byte[] prefix, RowBytes row) throws IOException {
        int seen = 0;
        for (boolean more = slice.seekRow(prefix, prefix); more; more = slice.nextRow(prefix)) {
            if (slice.rows().rowIs(row)) {
                return true;
            }
            if (++seen > SCANNED) {
                break;
            }
        }
        crowded = seen >= SCANNED;
        return seen > SCANNED && findInIndex(slice, prefix, row);
    }

    /** Adds a row that {@link #find} has just missed, and returns its id. */
    byte[] insert(StepSlice slice, byte[] prefix, RowBytes row, int flags, long weight, long second)
            throws IOException {
        byte[] id = Ids.numbered(prefix, slice.rows());
        slice.rows().put(StepSlice.ROWS, id, crowded ? flags | INDEXED : flags, weight, second, 0, row);
        if (crowded) {
            try (Cursor<Cell> places = index.open(slice.group())) {
                addToIndex(places, id, row);
            }
        }
        return id;
    }

    /** Changes the row under the cursor, or at weight zero removes it. The cursor must then be moved again. */
    void update(StepSlice slice, long weight, long second, long third) throws IOException {
        Cursor<Cell> rows = slice.rows();
        if (weight != 0) {
            rows.replace(weight, second, third, rows.rowBytes());
            return;
        }
        if ((rows.flags() & INDEXED) != 0) {
            try (Cursor<Cell> places = index.open(slice.group())) {
                if (places.find(StepSlice.ROWS, placeOf(rows.id(), rows.rowView()))) {
                    places.remove();
                }
            }
        }
        rows.remove();
    }

    void add(StepSlice slice, byte[] prefix, RowBytes row, long weight) throws IOException {
        long left = weight;
        while (left != 0 && find(slice, prefix, row)) {
            long held = slice.rows().mark();
            long part = portion(held, left);
            update(slice, Math.addExact(held, part), 0, 0);
            left -= part;
        }
        if (left != 0) {
            insert(slice, prefix, row, 0, left, 0);
        }
    }

    private boolean findInIndex(StepSlice slice, byte[] prefix, RowBytes row) throws IOException {
        byte[] start = Ids.plus(prefix, row.checksum(), Integer.BYTES);
        try (Cursor<Cell> places = index.open(slice.group())) {
            for (boolean more = places.seek(StepSlice.ROWS, start);
                    more && places.idStartsWith(start);
                    more = places.next()) {
                byte[] id = Ids.plus(prefix, Ids.from(places.id(), start.length));
                if (slice.rows().find(StepSlice.ROWS, id) && slice.rows().rowIs(row)) {
                    return true;
                }
            }
        }
        return false;
    }

    private void addToIndex(Cursor<Cell> places, byte[] id, RowBytes row) throws IOException {
        places.put(StepSlice.ROWS, placeOf(id, row), 0, 0, null);
        places.setTag(fingerprint);
    }

    private void rebuild(GroupTrees<Cell> state, int group, Cursor<Cell> places) throws IOException {
        while (places.first()) {
            places.remove();
        }
        try (Cursor<Cell> rows = state.open(group)) {
            for (boolean more = rows.first(); more; more = rows.next()) {
                if ((rows.flags() & INDEXED) != 0) {
                    addToIndex(places, rows.id(), rows.rowView());
                }
            }
        }
    }

    /** The id with the checksum put after its prefix, so the index of one key is in one place. */
    private static byte[] placeOf(byte[] id, RowBytes row) {
        int cut = Ids.prefixLength(id);
        return Ids.plus(Ids.plus(Arrays.copyOf(id, cut), row.checksum(), Integer.BYTES), Ids.from(id, cut));
    }
}

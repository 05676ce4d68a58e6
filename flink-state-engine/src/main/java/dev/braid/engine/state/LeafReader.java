package dev.braid.engine.state;

import java.util.Arrays;

/** Walks the entries of one stored page, outside a job. An inner page has none. */
public final class LeafReader {
    private final Page page;
    private int index = -1;

    /** Takes the bytes that {@link PageSerializer} writes after their length. */
    public LeafReader(byte[] stored) {
        page = PageFormat.decode(stored).page();
    }

    /** Moves to the next entry, at first to the first, and returns whether there is one. */
    public boolean next() {
        return page.level == 0 && ++index < page.count();
    }

    public long order() {
        return page.order(index);
    }

    public byte[] id() {
        return page.id(index);
    }

    public long mark() {
        return mark(0);
    }

    public long mark(int number) {
        return page.mark(index, number);
    }

    /** The entry's size, as the key group's counters count it. */
    public int size() {
        return page.length(index);
    }

    public boolean hasRow() {
        return page.hasRow(index);
    }

    /** A copy of the serialized row. */
    public byte[] row() {
        RowBytes row = page.row(index);
        return Arrays.copyOfRange(row.array, row.offset, row.offset + row.length);
    }
}

package dev.braid.table.spi;

/** Stores times and versions so that a missing one is zero, which takes no room in a page. */
public final class Marks {
    private Marks() {}

    public static long pack(long value) {
        return value == Long.MIN_VALUE ? 0 : value < 0 ? value : value + 1;
    }

    public static long unpack(long mark) {
        return mark == 0 ? Long.MIN_VALUE : mark < 0 && mark != Long.MIN_VALUE ? mark : mark - 1;
    }
}

package dev.braid.join.search;

/** A table's row. Its group and either bound may be null. */
public record Band(int id, Integer group, Long from, Long until, int stamp) {
    boolean holds(long value) {
        return start() <= value && value < end();
    }

    long start() {
        return from == null ? Long.MIN_VALUE : from;
    }

    long end() {
        return until == null ? Long.MAX_VALUE : until;
    }
}

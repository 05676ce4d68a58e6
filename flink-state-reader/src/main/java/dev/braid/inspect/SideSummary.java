package dev.braid.inspect;

import java.util.List;
import java.util.OptionalLong;

/**
 * One store of rows in an operator: a side of a join, a table, or a function's state.
 *
 * @param name such as "left", "right" or "table"
 * @param rows how many rows it holds. The markers of deleted rows are not counted
 * @param bytes their serialized size with keys, times and markers, before compression
 * @param oldest the earliest time of a row, in epoch milliseconds. It is empty if no row has one
 * @param rowsWithoutKey those of the rows that are not stored by key, such as facts that wait in a queue
 * @param heaviestKeys the keys with the most rows, and of those with as many the larger first
 */
public record SideSummary(
        String name, long rows, long bytes, OptionalLong oldest, long rowsWithoutKey, List<KeySummary> heaviestKeys) {
    /**
     * Creates a summary with its own copy of the list of keys.
     *
     * @param name the name of the side
     * @param rows how many rows it holds
     * @param bytes their serialized size
     * @param oldest the earliest time of a row, if any has one
     * @param rowsWithoutKey how many of the rows are not stored by key
     * @param heaviestKeys the keys with the most rows
     */
    public SideSummary {
        heaviestKeys = List.copyOf(heaviestKeys);
    }
}

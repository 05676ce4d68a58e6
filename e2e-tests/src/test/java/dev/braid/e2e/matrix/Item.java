package dev.braid.e2e.matrix;

import org.jspecify.annotations.Nullable;

/**
 * A row of any input. Results name their rows by id.
 *
 * @param id no two rows have the same, not even two versions of a table's row
 * @param k the key on which streams are joined, or a table's primary key
 * @param owner refers to any key of a table, however often that changes
 * @param code refers to a customer whose last change is long past, so that a lookup has one right answer
 */
public record Item(int id, String k, String owner, String code) {
    /** How results are spelled: ids, with a dash for a missing row. */
    static String pair(@Nullable Item left, @Nullable Item right) {
        return idOf(left) + "+" + idOf(right);
    }

    static String idOf(@Nullable Item item) {
        return item == null ? "-" : String.valueOf(item.id);
    }

    String json() {
        return "{\"id\":%d,\"k\":\"%s\",\"owner\":\"%s\",\"code\":\"%s\"}".formatted(id, k, owner, code);
    }
}

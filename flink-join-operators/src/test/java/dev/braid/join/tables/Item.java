package dev.braid.join.tables;

/** A row of any test table: its key, the key that it refers to, if any, and a value. */
public record Item(int id, Integer ref, int value) {
    @Override
    public String toString() {
        return id + ">" + ref + "=" + value;
    }
}

package dev.braid.e2e.matrix;

import java.util.Locale;

/** How a topic holds its rows. A stream in Debezium's format is a table that only gets inserts. */
enum Format {
    JSON,
    DEBEZIUM;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package dev.braid.connect.debezium.spi;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.internal.DescriptionParts;

/** What a user has stated about a {@link DebeziumTable}. */
public final class Described {
    private Described() {}

    public static TableSpec spec(DebeziumTable<?, ?> table) {
        return DescriptionParts.spec(table);
    }

    public static <K, V> Binding<K, V> binding(DebeziumTable<K, V> table) {
        return DescriptionParts.binding(table);
    }
}

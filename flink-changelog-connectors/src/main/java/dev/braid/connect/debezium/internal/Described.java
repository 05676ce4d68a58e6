package dev.braid.connect.debezium.internal;

import java.io.Serializable;

/** A {@link dev.braid.connect.debezium.DebeziumTable} as Braid's other modules see it. */
public abstract class Described<K, V> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final TableSpec spec;
    private final Binding<K, V> binding;

    protected Described(TableSpec spec, Binding<K, V> binding) {
        this.spec = spec;
        this.binding = binding;
    }

    public static TableSpec spec(Described<?, ?> table) {
        return table.spec;
    }

    public static <K, V> Binding<K, V> binding(Described<K, V> table) {
        return table.binding;
    }
}

package dev.braid.connect.debezium.spi;

/** Opens a {@link Description} to Braid's own code. Methods of that class would be inherited into the API. */
public final class Described {

    private Described() {}

    public static TableSpec spec(Description<?, ?> table) {
        return table.spec;
    }

    public static <K, V> Binding<K, V> binding(Description<K, V> table) {
        return table.binding;
    }
}

package dev.braid.connect.debezium.internal;

import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.TableSpec;

/** Opens a {@link Description} to Braid's own code. Methods of that class would be inherited into the API. */
public final class DescriptionParts {

    private DescriptionParts() {}

    public static TableSpec spec(Description<?, ?> table) {
        return table.spec;
    }

    public static <K, V> Binding<K, V> binding(Description<K, V> table) {
        return table.binding;
    }
}

package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Opens a {@link Description} to Braid's own code. Methods of that class would be inherited into the API. */
public final class DescriptionParts {
    private DescriptionParts() {}

    public static <K, V> Description<K, V> with(Description<K, V> table, TableSpec spec) {
        return table.with(spec);
    }

    /** The rows of events that have been put in order. */
    public static <K, V> DebeziumRows<K, V> rows(
            Description<K, V> table,
            DataStream<ChangeEvent> ordered,
            @Nullable DataStream<JsonRecord> rejected,
            RowLifetime lifetime,
            String uid) {
        return table.rows(ToChanges.apply(ordered, table.spec, table.binding, uid), rejected, lifetime, uid);
    }

    public static boolean diverts(Description<?, ?> table) {
        return table.diverts;
    }

    public static boolean drops(Description<?, ?> table) {
        return table.drops;
    }

    public static TableSpec spec(Description<?, ?> table) {
        return table.spec;
    }

    public static <K, V> Binding<K, V> binding(Description<K, V> table) {
        return table.binding;
    }
}

package dev.braid.connect.debezium.spi;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.internal.DescriptionParts;
import dev.braid.connect.debezium.internal.RowLifetime;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Shows Braid's other modules what a user has stated about a {@link DebeziumTable}. */
public final class Described {
    private Described() {}

    public static TableSpec spec(DebeziumTable<?, ?> table) {
        return DescriptionParts.spec(table);
    }

    public static <K, V> Binding<K, V> binding(DebeziumTable<K, V> table) {
        return DescriptionParts.binding(table);
    }

    public static <K, V> DebeziumTable<K, V> with(DebeziumTable<K, V> table, TableSpec.Trait trait) {
        return (DebeziumTable<K, V>) DescriptionParts.with(table, spec(table).with(trait));
    }

    public static boolean diverts(DebeziumTable<?, ?> table) {
        return DescriptionParts.diverts(table);
    }

    public static boolean drops(DebeziumTable<?, ?> table) {
        return DescriptionParts.drops(table);
    }

    /**
     * The table's rows from a source that puts its events in order itself.
     *
     * @param numbered events of which none repeats. Versions grow, and only the halves of a key change share one
     */
    public static <K, V> DebeziumRows<K, V> rows(
            DebeziumTable<K, V> table,
            DataStream<ChangeEvent> numbered,
            @Nullable DataStream<JsonRecord> rejected,
            String uid) {
        RowLifetime lifetime = new RowLifetime();
        DataStream<ChangeEvent> whole = ChangeOrder.asNumbered(numbered, spec(table), lifetime, uid);
        return DescriptionParts.rows(table, whole, rejected, lifetime, uid);
    }
}

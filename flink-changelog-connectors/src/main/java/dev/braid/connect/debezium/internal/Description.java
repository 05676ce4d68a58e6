package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.table.Change;
import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The base of {@code DebeziumTable}, which holds its settings. They lie here so that Braid's other packages can read
 * them, through {@link DescriptionParts}, while users cannot.
 */
public abstract class Description<K, V> implements Serializable {
    private static final long serialVersionUID = 1L;

    final TableSpec spec;
    final Binding<K, V> binding;
    final boolean diverts;
    final boolean drops;

    protected Description(TableSpec spec, Binding<K, V> binding, boolean diverts, boolean drops) {
        this.spec = spec;
        this.binding = binding;
        this.diverts = diverts;
        this.drops = drops;
    }

    /**
     * This table with other settings, as an instance of the same class.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
    protected abstract Description<K, V> with(TableSpec other);

    /**
     * The rows that these changes make.
     *
     * @hidden
     */
    @SuppressWarnings("InvalidBlockTag") // Javadoc knows the tag, and Error Prone does not.
    protected abstract DebeziumRows<K, V> rows(
            DataStream<Change<K, V>> changes,
            @Nullable DataStream<JsonRecord> rejected,
            RowLifetime lifetime,
            String uid);
}

package dev.braid.flinksql.differential;

import dev.braid.flinksql.FactoryWithoutOptions;
import dev.braid.flinksql.SinkTable;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** A catalog whose tables are upsert sinks in memory, by their primary keys. Its name must be unique in the JVM. */
final class UpsertCatalog extends GenericInMemoryCatalog {
    /** With whole rows in deletes. Flink 2 has a shorter way to say so, which 1.20 lacks. */
    private static final ChangelogMode UPSERTS = ChangelogMode.newBuilder()
            .addContainedKind(RowKind.INSERT)
            .addContainedKind(RowKind.UPDATE_AFTER)
            .addContainedKind(RowKind.DELETE)
            .build();

    private static final Map<String, Map<List<String>, List<String>>> TABLES = new ConcurrentHashMap<>();

    UpsertCatalog(String name) {
        super(name);
    }

    /** Removes and returns the rows that have been written to a table. */
    Set<List<String>> take(String table) {
        return Set.copyOf(TABLES.remove(getName() + "." + table).values());
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new UpsertSinks());
    }

    private static final class UpsertSinks implements FactoryWithoutOptions, DynamicTableSinkFactory {
        @Override
        public DynamicTableSink createDynamicTableSink(Context context) {
            var id = context.getObjectIdentifier();
            String name = id.getCatalogName() + "." + id.getObjectName();
            TABLES.putIfAbsent(name, new ConcurrentHashMap<>());
            var type = (RowType) context.getPhysicalRowDataType().getLogicalType();
            var sink = new UpsertSink(name, type, context.getPrimaryKeyIndexes().length);
            return new SinkTable(UPSERTS, () -> sink);
        }
    }

    /** The key's columns come first. */
    private record UpsertSink(String name, RowType type, int keyLength)
            implements Sink<RowData>, SupportsWriterState<RowData, List<String>> {
        @Override
        public SinkWriter<RowData> createWriter(WriterInitContext context) {
            return restoreWriter(context, List.of());
        }

        @Override
        public StatefulSinkWriter<RowData, List<String>> restoreWriter(
                WriterInitContext context, Collection<List<String>> rows) {
            return new UpsertWriter(this, rows);
        }

        @Override
        public SimpleVersionedSerializer<List<String>> getWriterStateSerializer() {
            return new SimpleVersionedSerializer<>() {
                @Override
                public int getVersion() {
                    return 1;
                }

                @Override
                public byte[] serialize(List<String> row) {
                    return String.join(",", row).getBytes(StandardCharsets.UTF_8);
                }

                @Override
                public List<String> deserialize(int version, byte[] bytes) {
                    return List.of(new String(bytes, StandardCharsets.UTF_8).split(","));
                }
            };
        }
    }

    /** Its rows are checkpointed, since a replay may join in another order and so not retract what was written. */
    private static final class UpsertWriter implements StatefulSinkWriter<RowData, List<String>> {
        private final UpsertSink sink;
        private final Map<List<String>, List<String>> rows = new HashMap<>();

        UpsertWriter(UpsertSink sink, Collection<List<String>> restored) {
            this.sink = sink;
            restored.forEach(row -> rows.put(row.subList(0, sink.keyLength()), row));
        }

        @Override
        public void write(RowData change, Context context) {
            List<String> row = IntStream.range(0, change.getArity())
                    .mapToObj(at -> RowData.createFieldGetter(sink.type().getTypeAt(at), at))
                    .map(getter -> String.valueOf(getter.getFieldOrNull(change)))
                    .toList();
            if (change.getRowKind() == RowKind.INSERT || change.getRowKind() == RowKind.UPDATE_AFTER) {
                rows.put(row.subList(0, sink.keyLength()), row);
            } else {
                rows.remove(row.subList(0, sink.keyLength()));
            }
        }

        @Override
        public List<List<String>> snapshotState(long checkpoint) {
            return List.copyOf(rows.values());
        }

        @Override
        public void flush(boolean endOfInput) {
            if (endOfInput) {
                TABLES.get(sink.name()).putAll(rows);
            }
        }

        @Override
        public void close() {}
    }
}

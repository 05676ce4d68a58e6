package dev.braid.view.sql.internal.io;

import static dev.braid.view.sql.internal.io.KafkaScalars.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.spi.AbsentColumns;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause.Format;
import dev.braid.view.sql.internal.plan.model.SourceClause.KeyFormat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A relation's rows as Kafka records, laid out as ksqlDB does: the key's columns in the record's key, and the others in
 * its value. A key column is read from a JSON value too, if the record has no key.
 *
 * @param registry the properties of the schema registry, if records are read with its help
 */
public record RecordFormat(
        JsonRows json, RecordLayout layout, @Nullable Properties registry) implements Serializable {
    public static RecordFormat of(Relation relation) {
        return new RecordFormat(JsonRows.of(relation), RecordLayout.of(relation), null);
    }

    public RecordFormat withRegistry(Properties properties) {
        return new RecordFormat(json, layout, properties);
    }

    /** What one copy of a decoder keeps between records. */
    record Reading(AbsentColumns absent, RegistryFormats.@Nullable Reader registry) {
        @Nullable
        Object plain(byte[] bytes) {
            return Objects.requireNonNull(registry).plain(bytes);
        }
    }

    Reading reading(String topic) {
        return new Reading(
                new AbsentColumns(
                        "topic " + topic,
                        layout.values().stream().map(json.names()::get).toList()),
                registry == null ? null : RegistryFormats.load().reader(registry));
    }

    long time(SqlRow row, ConsumerRecord<byte[], byte[]> record) {
        return json.timeColumn() < 0 ? record.timestamp() : json.time(row);
    }

    /** The row of a record. With {@code position}, the record's partition and offset follow its columns. */
    SqlRow read(ConsumerRecord<byte[], byte[]> record, Reading reading, boolean position) {
        int width = json.columns().size();
        @Nullable Object[] values = new Object[position ? width + 2 : width];
        boolean keyed = record.key() != null
                && layout.keyFormat() != KeyFormat.NONE
                && !json.key().isEmpty();
        if (record.value() != null) {
            readValue(record.value(), keyed, values, reading);
            readHeaders(record, values);
        }
        if (keyed) {
            readKey(record.key(), values, reading);
        }
        if (position) {
            values[width] = record.partition();
            values[width + 1] = record.offset();
        }
        SqlRow row = SqlRow.of(values);
        return record.value() == null ? row : json.check(row);
    }

    private void readValue(byte[] bytes, boolean keyed, @Nullable Object[] values, Reading reading) {
        List<Integer> places = layout.values();
        if (layout.valueFormat() == Format.DELIMITED) {
            readCells(bytes, places, layout.valueDelimiter(), values);
            return;
        } else if (layout.valueFormat() == Format.KAFKA) {
            values[places.get(0)] = KafkaScalars.read(bytes, json, places.get(0), "value");
            return;
        }
        Object plain = layout.valueFormat() == Format.JSON ? jsonValue(bytes) : reading.plain(bytes);
        if (layout.wrapped() && plain instanceof JsonRecord fields) {
            reading.absent.see(fields, JsonRecord::has);
            for (int column = 0; column < json.columns().size(); column++) {
                if (!json.columns().get(column).isHeader()
                        && !(keyed && json.key().contains(column))) {
                    values[column] = json.value(column, fields);
                }
            }
        } else if (places.size() == 1) {
            values[places.get(0)] = json.convert(places.get(0), plain);
        } else {
            throw new InputException("its value is no record, so it cannot fill " + places.size() + " columns");
        }
    }

    private @Nullable Object jsonValue(byte[] value) {
        if (RegistryFormats.isFramed(value)) {
            throw new InputException("it starts with a zero byte, as a schema registry's records do; set"
                    + " VALUE_FORMAT to 'AVRO', 'PROTOBUF' or 'JSON_SR'");
        }
        String text = text(value);
        if (!layout.wrapped()) {
            return unwrapped(Json.parseValue(text));
        }
        try {
            return unwrapped(JsonRecord.parse(text));
        } catch (InputException e) {
            throw layout.values().size() == 1 && !text.stripLeading().startsWith("{")
                    ? new InputException(
                            e.getMessage() + "; if it is the column's own value, set WRAP_SINGLE_VALUE=false", e)
                    : e;
        }
    }

    /** Without Kafka Connect's wrapper of schema and payload. */
    private @Nullable Object unwrapped(@Nullable Object plain) {
        return plain instanceof JsonRecord written
                        && written.fields().containsKey("payload")
                        && json.names().stream().noneMatch(ConnectValues::readsWrapper)
                ? ConnectValues.unwrapped(written)
                : plain;
    }

    private void readHeaders(ConsumerRecord<byte[], byte[]> record, @Nullable Object[] values) {
        for (int column = 0; column < json.columns().size(); column++) {
            Column.Rules rules = json.columns().get(column).rules();
            if (rules.allHeaders()) {
                values[column] = NestedValues.array(Stream.of(record.headers().toArray())
                        .map(header -> SqlRow.of(header.key(), header.value()))
                        .toList());
            } else if (rules.header() != null) {
                Header last = record.headers().lastHeader(rules.header());
                values[column] = last == null ? null : last.value();
            }
        }
    }

    private void readKey(byte[] bytes, @Nullable Object[] values, Reading reading) {
        int first = json.key().get(0);
        Column column = json.columns().get(first);
        if (layout.keyFormat() == KeyFormat.DELIMITED) {
            readCells(bytes, json.key(), layout.keyDelimiter(), values);
        } else if (layout.keyFormat() != KeyFormat.KAFKA) {
            Object key = layout.keyFormat() == KeyFormat.JSON
                    ? unwrapped(Json.parseValue(text(bytes)))
                    : reading.plain(bytes);
            if (key instanceof JsonRecord fields && json.key().size() > 1) {
                json.key().forEach(place -> values[place] = json.value(place, fields));
            } else if (key != null && json.key().size() > 1) {
                throw new InputException(
                        "its key is no record, so it cannot fill " + json.key().size() + " columns");
            } else {
                values[first] = json.convert(first, key instanceof JsonRecord fields ? singleKey(fields, column) : key);
            }
        } else if (registry != null && RegistryFormats.isFramed(bytes) && !KafkaScalars.fits(bytes, column.type())) {
            throw new InputException("its key starts with a zero byte, as a schema registry's keys do; set KEY_FORMAT='"
                    + layout.valueFormat() + "'");
        } else {
            values[first] = KafkaScalars.read(bytes, json, first, "key");
        }
    }

    /** A key of one column is usually bare, but Protobuf and many producers wrap it in a record. */
    private @Nullable Object singleKey(JsonRecord key, Column column) {
        ColumnType type = column.type();
        boolean framed = layout.keyFormat() != KeyFormat.JSON;
        boolean oneField = key.fields().size() == 1;
        if (type.kind() == ColumnType.Kind.STRUCT) {
            boolean isStruct = type.members().stream().anyMatch(field -> key.has(field.name()));
            return oneField && !isStruct && key.has(column.name()) ? key.get(column.name()) : key;
        } else if (type.kind() == ColumnType.Kind.MAP && layout.keyFormat() != KeyFormat.PROTOBUF) {
            return key;
        }
        // The field of a registry's record need not have the column's name.
        return framed && oneField ? key.fields().values().iterator().next() : key.get(column.name());
    }

    private void readCells(byte[] bytes, List<Integer> columns, char delimiter, @Nullable Object[] values) {
        List<@Nullable String> cells =
                columns.isEmpty() && bytes.length == 0 ? List.of() : DelimitedCells.read(text(bytes), delimiter);
        if (cells.size() != columns.size()) {
            throw new InputException("it has " + cells.size() + " cells for " + columns.size() + " columns");
        }
        for (int i = 0; i < cells.size(); i++) {
            values[columns.get(i)] = json.convert(columns.get(i), cells.get(i));
        }
    }

    /** A null that is not wrapped is a record without a value, as in ksqlDB. */
    public byte @Nullable [] writeValue(SqlRow row) {
        if (layout.valueFormat() == Format.DELIMITED) {
            return writeCells(row, layout.values(), layout.valueDelimiter());
        } else if (layout.valueFormat() == Format.KAFKA || !layout.wrapped()) {
            return writeBare(row, layout.values().get(0), layout.valueFormat() == Format.KAFKA);
        }
        return Json.write(json.write(row, layout.values()));
    }

    /** An event that was read without a key is written without one, and so is a null key of one column. */
    public boolean hasNoKey(SqlRow row) {
        boolean allNull = true;
        for (int column : json.key()) {
            allNull &= row.get(column) == null;
        }
        return layout.keyFormat() == KeyFormat.NONE
                || (allNull && (layout.keptKey() || json.key().size() == 1));
    }

    public byte @Nullable [] writeKey(SqlRow row) {
        int first = json.key().get(0);
        if (hasNoKey(row)) {
            return null;
        } else if (layout.keyFormat() == KeyFormat.DELIMITED) {
            return writeCells(row, json.key(), layout.keyDelimiter());
        }
        return json.key().size() > 1
                ? Json.write(json.write(row, json.key()))
                : writeBare(row, first, layout.keyFormat() == KeyFormat.KAFKA);
    }

    private byte @Nullable [] writeBare(SqlRow row, int column, boolean binary) {
        Object value = row.get(column);
        if (value == null) {
            return null;
        }
        return binary
                ? KafkaScalars.write(value, json.columns().get(column).type())
                : Json.write(Objects.requireNonNull(json.plain(row, column)));
    }

    /** A nested value is its JSON. */
    private byte[] writeCells(SqlRow row, List<Integer> columns, char delimiter) {
        List<@Nullable String> cells = new ArrayList<>(columns.size());
        for (int column : columns) {
            Object plain = json.plain(row, column);
            cells.add(plain == null ? null : ColumnBinder.text(plain));
        }
        return DelimitedCells.write(cells, delimiter).getBytes(UTF_8);
    }
}

package dev.braid.view.sql.internal.io;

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
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.SourceClause;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.temporal.TemporalAccessor;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A relation's rows as Kafka records, laid out as ksqlDB does: the key's columns in the record's key, and the others in
 * its value. A key column is read from a JSON value too, if the record has no key.
 *
 * @param registry the properties of the schema registry, if records are read with its help
 */
@SuppressWarnings("serial") // The list is immutable.
public record RecordFormat(
        JsonRows json,
        List<Integer> valueColumns,
        SourceClause.Format valueFormat,
        SourceClause.KeyFormat keyFormat,
        char delimiter,
        @Nullable Properties registry)
        implements Serializable {

    public static RecordFormat of(Relation relation) {
        With with = relation.source() != null
                ? relation.source().with()
                : Objects.requireNonNull(relation.derived()).with();
        SourceClause.KeyFormat keyFormat =
                SourceClause.keyFormat(with, relation.key().size());
        List<Integer> values = IntStream.range(0, relation.columns().size())
                .filter(column -> keyFormat == SourceClause.KeyFormat.NONE
                        || !relation.key().contains(column))
                .boxed()
                .toList();
        return new RecordFormat(
                JsonRows.of(relation),
                values,
                SourceClause.format(with, "JSON", "DELIMITED"),
                keyFormat,
                SourceClause.delimiter(with),
                null);
    }

    public RecordFormat withRegistry(Properties properties) {
        return new RecordFormat(json, valueColumns, valueFormat, keyFormat, delimiter, properties);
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
                        valueColumns.stream().map(json.names()::get).toList()),
                registry == null ? null : RegistryFormats.load().reader(registry));
    }

    long time(SqlRow row, ConsumerRecord<byte[], byte[]> record) {
        int column = json.timeColumn();
        if (column < 0) {
            return record.timestamp();
        }
        Object value = row.get(column);
        return value instanceof TemporalAccessor
                ? (Long) Values.cast(value, ColumnType.of(ColumnType.Kind.BIGINT))
                : json.times().read(json.columns().get(column).name(), value == null ? null : value.toString());
    }

    SqlRow read(ConsumerRecord<byte[], byte[]> record, Reading reading) {
        @Nullable Object[] values = new Object[json.columns().size()];
        boolean keyed = record.key() != null
                && keyFormat != SourceClause.KeyFormat.NONE
                && !json.key().isEmpty();
        if (record.value() != null && valueFormat == SourceClause.Format.DELIMITED) {
            readCells(record.value(), valueColumns, values);
        } else if (record.value() != null) {
            JsonRecord fields = fields(record.value(), reading);
            reading.absent.see(fields, JsonRecord::has);
            for (int column = 0; column < values.length; column++) {
                values[column] = keyed && json.key().contains(column) ? null : json.value(column, fields);
            }
        }
        if (keyed) {
            readKey(record.key(), values, reading);
        }
        return SqlRow.of(values);
    }

    private JsonRecord fields(byte[] value, Reading reading) {
        if (valueFormat == SourceClause.Format.JSON) {
            if (RegistryFormats.isFramed(value)) {
                throw new InputException("it starts with a zero byte, as a schema registry's records do; set"
                        + " VALUE_FORMAT to 'AVRO', 'PROTOBUF' or 'JSON_SR'");
            }
            return unwrapped(JsonRecord.parse(text(value)));
        }
        Object plain = reading.plain(value);
        if (plain instanceof JsonRecord fields) {
            return fields;
        } else if (valueColumns.size() != 1) {
            throw new InputException("its value is no record, so it cannot fill " + valueColumns.size() + " columns");
        }
        return JsonRecord.of(Collections.singletonMap(json.names().get(valueColumns.get(0)), plain));
    }

    private JsonRecord unwrapped(JsonRecord written) {
        return written.fields().containsKey("payload") && json.names().stream().noneMatch(ConnectValues::readsWrapper)
                ? ConnectValues.unwrapped(written)
                : written;
    }

    private void readKey(byte[] bytes, @Nullable Object[] values, Reading reading) {
        int first = json.key().get(0);
        if (keyFormat == SourceClause.KeyFormat.DELIMITED) {
            readCells(bytes, json.key(), values);
        } else if (keyFormat == SourceClause.KeyFormat.KAFKA) {
            values[first] = readBinary(bytes, first);
        } else {
            boolean framed = keyFormat != SourceClause.KeyFormat.JSON;
            Object key = framed ? reading.plain(bytes) : Json.parseValue(text(bytes));
            ColumnType type = json.columns().get(first).type();
            if (json.key().size() == 1 && type.kind().isNested()) {
                values[first] = json.convert(first, key instanceof JsonRecord fields ? unwrapped(fields) : key);
                return;
            }
            if (framed
                    && key instanceof JsonRecord single
                    && single.fields().size() == 1
                    && json.key().size() == 1) {
                // Protobuf wraps every key in a message, under a name that the column need not have.
                values[first] =
                        json.convert(first, single.fields().values().iterator().next());
            } else if (key instanceof JsonRecord written) {
                JsonRecord fields = unwrapped(written);
                json.key().forEach(column -> values[column] = json.value(column, fields));
            } else {
                values[first] = json.convert(first, key);
            }
        }
    }

    private @Nullable Object readBinary(byte[] bytes, int column) {
        ColumnType type = json.columns().get(column).type();
        int length = binaryLength(type);
        boolean fits = length == 0 ? type.kind() == ColumnType.Kind.BYTES : bytes.length == length;
        if (!fits && registry != null && RegistryFormats.isFramed(bytes)) {
            throw new InputException("its key starts with a zero byte, as a schema registry's keys do; set KEY_FORMAT='"
                    + valueFormat + "'");
        }
        if (length == 0) {
            return type.kind() == ColumnType.Kind.BYTES ? bytes : json.convert(column, text(bytes));
        }
        if (bytes.length != length) {
            throw new InputException("its key has " + bytes.length + " bytes, and a " + type
                    + " in the KAFKA format has " + length + "; if keys are written as text, set KEY_FORMAT='JSON'");
        }
        ByteBuffer key = ByteBuffer.wrap(bytes);
        return switch (type.kind()) {
            case INTEGER -> (Object) key.getInt();
            case BIGINT -> (Object) key.getLong();
            default -> Values.cast(key.getDouble(), type);
        };
    }

    private static int binaryLength(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER -> Integer.BYTES;
            case BIGINT, DOUBLE -> Long.BYTES;
            default -> 0;
        };
    }

    private void readCells(byte[] bytes, List<Integer> columns, @Nullable Object[] values) {
        List<@Nullable String> cells = DelimitedCells.read(text(bytes), delimiter);
        if (cells.size() != columns.size()) {
            throw new InputException("it has " + cells.size() + " cells for " + columns.size() + " columns");
        }
        for (int i = 0; i < cells.size(); i++) {
            values[columns.get(i)] = json.convert(columns.get(i), cells.get(i));
        }
    }

    private static String text(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new InputException("it is not text in UTF-8", e);
        }
    }

    public byte[] writeValue(SqlRow row) {
        return valueFormat == SourceClause.Format.DELIMITED
                ? writeCells(row, valueColumns)
                : json.write(row, valueColumns).toString().getBytes(UTF_8);
    }

    public byte @Nullable [] writeKey(SqlRow row) {
        Object first = row.get(json.key().get(0));
        if (keyFormat == SourceClause.KeyFormat.NONE
                || (first == null && json.key().size() == 1)) {
            return null;
        } else if (keyFormat == SourceClause.KeyFormat.DELIMITED) {
            return writeCells(row, json.key());
        } else if (keyFormat == SourceClause.KeyFormat.JSON) {
            return Json.write(
                    json.key().size() > 1
                            ? json.write(row, json.key())
                            : Objects.requireNonNull(json.write(row, json.key())
                                    .fields()
                                    .values()
                                    .iterator()
                                    .next()));
        } else if (first instanceof Integer number) {
            return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
        } else if (first instanceof Long number) {
            return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
        } else if (first instanceof Double number) {
            return ByteBuffer.allocate(Long.BYTES).putDouble(number).array();
        }
        return first instanceof byte[] bytes
                ? bytes
                : String.valueOf(cell(row, json.key().get(0))).getBytes(UTF_8);
    }

    /** A nested value is its JSON. */
    private @Nullable String cell(SqlRow row, int column) {
        Object plain = json.plain(row, column);
        return plain == null ? null : ColumnBinder.text(plain);
    }

    private byte[] writeCells(SqlRow row, List<Integer> columns) {
        return DelimitedCells.write(
                        columns.stream().map(column -> cell(row, column)).toList(), delimiter)
                .getBytes(UTF_8);
    }
}

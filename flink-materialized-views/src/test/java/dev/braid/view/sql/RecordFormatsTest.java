package dev.braid.view.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.io.RecordFormat;
import dev.braid.view.sql.internal.io.RowDecoders;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows as the records of a topic, and back. */
class RecordFormatsTest {
    private static final List<String> SCALARS = List.of(
            "BOOLEAN", "INT", "BIGINT", "DOUBLE", "DECIMAL(9, 2)", "VARCHAR", "BYTES", "DATE", "TIME", "TIMESTAMP");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FORMAT='JSON'",
                "FORMAT='JSON', WRAP_SINGLE_VALUE=false",
                "FORMAT='DELIMITED', KEY_DELIMITER=':'",
                "FORMAT='KAFKA'"
            })
    void anyValueComesBackFromTheKeyAndFromTheValue(String formats) {
        Random random = new Random(83);
        for (int round = 0; round < 300; round++) {
            String columns = "k " + type(random, 3) + " KEY, v " + type(random, 3);
            Relation stream = declare(columns, formats);
            RecordFormat format = RecordFormat.of(stream);
            SqlRow row = SqlRow.of(stream.columns().stream()
                    .map(column -> value(random, column.type()))
                    .toArray());

            assertThat(read(stream, new ConsumerRecord<>("s", 0, 0, format.writeKey(row), format.writeValue(row))))
                    .as(columns)
                    .isEqualTo(row);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            STRUCT<a INT, `b c` DECIMAL(4, 1)> | {"B C":"1.25","x":0}      | {"a":null,"b c":1.3}
            ARRAY<TIMESTAMP>                   | [1710000000000,null]      | ["2024-03-09T16:00:00Z",null]
            ARRAY<INT>                         | "[1, 2]"                  | [1,2]
            MAP<INT, VARCHAR>                  | [[2,"b"],[1,{"x":1}]]     | {"1":"{\\"x\\":1}","2":"b"}
            MAP<INT, BOOLEAN>                  | [{"key":1,"value":"yes"}] | {"1":true}
            ARRAY<STRUCT<n INT>>               | [{"n":1},{"n":1.5}]       | in column "v[2]->n" is not a valid INTEGER
            ARRAY<INT>                         | {"a":1}                   | which needs a JSON array
            STRUCT<a INT>                      | "a=1"                     | which needs a JSON object
            MAP<INT, INT>                      | {"1":1,"01":2}            | is the key of two entries
            INT NOT NULL                       | null                      | which is NOT NULL
            VARCHAR(2)                         | "😀😀"                     | "😀😀"
            VARCHAR(2)                         | "abc"                     | longer than the declared 2
            """)
    void aLeafIsReadAsAColumnIs(String type, String json, String outcome) {
        Relation stream = declare("v " + type, "FORMAT='JSON'");
        ConsumerRecord<byte[], byte[]> record =
                new ConsumerRecord<>("s", 0, 0, null, ("{\"v\":" + json + "}").getBytes(UTF_8));
        if (outcome.matches("[\\[{\"].*[]}\"]")) {
            assertThat(RecordFormat.of(stream).writeValue(read(stream, record)))
                    .asString(UTF_8)
                    .isEqualTo("{\"v\":" + outcome + "}");
        } else {
            assertThatThrownBy(() -> read(stream, record))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining(outcome);
        }
    }

    @Test
    void headersAreColumnsThatTheValueDoesNotHave() {
        Relation stream = declare(
                "h ARRAY<STRUCT<key STRING, value BYTES>> HEADERS, a BYTES HEADER('a'), z BYTES HEADER('z'), v INT",
                "VALUE_FORMAT='DELIMITED'");
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("s", 0, 0, null, "7".getBytes(UTF_8));
        record.headers().add("a", new byte[] {1}).add("b", null).add("a", new byte[] {2});

        List<SqlRow> all =
                List.of(SqlRow.of("a", new byte[] {1}), SqlRow.of("b", null), SqlRow.of("a", new byte[] {2}));
        assertThat(read(stream, record)).isEqualTo(SqlRow.of(all, new byte[] {2}, null, 7));
    }

    private static Relation declare(String columns, String formats) {
        return Script.plan("CREATE STREAM s (" + columns + ") WITH (KAFKA_TOPIC='s', " + formats + ")")
                .get("s");
    }

    private static SqlRow read(Relation stream, ConsumerRecord<byte[], byte[]> record) {
        List<SqlRow> rows = new ArrayList<>();
        new RowDecoders.Events(RecordFormat.of(stream)).decode(record, new RecordDecoder.Output<>() {
            @Override
            public void emit(SqlRow row, long time) {
                rows.add(SqlRow.of(
                        row.values().subList(0, stream.columns().size()).toArray()));
            }

            @Override
            public void emitWithoutWatermark(SqlRow row, long time) {
                emit(row, time);
            }
        });
        return rows.get(0);
    }

    private static String type(Random random, int depth) {
        return switch (depth == 0 ? 0 : random.nextInt(4)) {
            case 1 -> "ARRAY<" + type(random, depth - 1) + ">";
            case 2 -> "MAP<" + type(random, 0) + ", " + type(random, depth - 1) + ">";
            case 3 -> "STRUCT<k " + type(random, depth - 1) + ", `b.c` " + type(random, depth - 1) + ">";
            default -> SCALARS.get(random.nextInt(SCALARS.size()));
        };
    }

    private static @Nullable Object nullable(Random random, ColumnType type) {
        return random.nextInt(5) == 0 ? null : value(random, type);
    }

    private static Object value(Random random, ColumnType type) {
        return switch (type.kind()) {
            case ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                random.ints(random.nextInt(3)).forEach(each -> elements.add(nullable(random, type.element())));
                yield elements;
            }
            case MAP -> {
                Map<@Nullable Object, @Nullable Object> entries = NestedValues.newMap();
                random.ints(random.nextInt(3))
                        .forEach(each -> entries.put(value(random, type.key()), nullable(random, type.element())));
                yield entries;
            }
            case STRUCT ->
                SqlRow.of(type.members().stream()
                        .map(field -> nullable(random, field.type()))
                        .toArray());
            case BOOLEAN -> random.nextBoolean();
            case INTEGER -> random.nextInt();
            case BIGINT -> random.nextLong();
            case DOUBLE -> random.nextInt(9) == 0 ? Double.NaN : random.nextGaussian();
            case DECIMAL -> BigDecimal.valueOf(random.nextInt(100_000) - 50_000, 2);
            case BYTES -> Arrays.copyOf(new byte[] {(byte) random.nextInt(), 0, -1}, random.nextInt(4));
            case DATE -> LocalDate.ofEpochDay(random.nextInt(40_000) - 10_000);
            case TIME -> LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000_000L));
            case TIMESTAMP -> Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000));
            default ->
                List.of("", " ", "a,b:c", "\"q\"", "line\nbreak", "[1]", "null", "é😀")
                        .get(random.nextInt(8));
        };
    }
}

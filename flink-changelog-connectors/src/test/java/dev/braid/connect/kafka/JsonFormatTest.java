package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class JsonFormatTest {
    public record Line(String sku, int count) {}

    public record Order(
            long orderId,
            Instant placedAt,
            BigDecimal total,
            List<Line> lines,
            @Nullable JsonRecord extra) {}

    /** A POJO. */
    public static final class Visit {
        public long userId;
    }

    private static final Order ORDER = new Order(
            7, Instant.parse("2024-03-01T10:00:00.250Z"), new BigDecimal("12.50"), List.of(new Line("é", 2)), null);

    @Test
    void readsWhatItWrites() throws Exception {
        JsonFormat<Order> format = InstantiationUtil.clone(JsonFormat.of(Order.class));
        Order order = new Order(7, ORDER.placedAt(), ORDER.total(), ORDER.lines(), JsonRecord.parse("{\"a\":[1.10]}"));

        byte[] bytes = format.serialize(order);

        assertThat(new String(bytes, UTF_8))
                .isEqualTo("{\"orderId\":7,\"placedAt\":\"2024-03-01T10:00:00.250Z\",\"total\":12.50,"
                        + "\"lines\":[{\"sku\":\"é\",\"count\":2}],\"extra\":{\"a\":[1.10]}}");
        assertThat(format.deserialize(bytes)).isEqualTo(order);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'order_id': 7, 'placed_at': 1709287200250, 'total': '12.50', 'lines': [{'sku': 'é', 'count': 2}]}",
                "{'ORDER_ID': '7', 'PLACED_AT': '2024-03-01T11:00:00.25+01:00', 'TOTAL': 12.50, 'new': {},"
                        + " 'LINES': [{'SKU': 'é', 'COUNT': 2}]}\n",
                "\uFEFF{'orderid': 7, 'placedAt': 1709287200250, 'total': 12.50, 'lines': [{'sku': 'é', 'count': 2}]}"
            })
    void readsOtherProducersSpellings(String json) {
        assertThat(read(Order.class, json)).isEqualTo(ORDER);
    }

    @Test
    void readsPlainValuesPojosAndAnyObject() {
        assertThat(read(Long.class, "42")).isEqualTo(42);
        assertThat(read(String.class, "'EUR'")).isEqualTo("EUR");
        assertThat(read(Visit.class, "{'user_id': 5}").userId).isEqualTo(5);
        assertThat(read(JsonRecord.class, "{ 'n': 1.50 }")).hasToString("{\"n\":1.50}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    ``                             | it is empty
                    null                           | JSON's null
                    {'sku': 'a'                    | it is not valid JSON
                    {'count': 1, 'count': 2}       | Duplicate field
                    {'count': 1} {}                | Trailing token
                    {'sku': 'a'}                   | not a valid Line at field count
                    {'count': null}                | not a valid Line at field count
                    {'count': 1.5}                 | not a valid Line at field count
                    {'count': 'many'}              | not a valid Line at field count
                    {'count': 3000000000}          | out of range
                    [1]                            | not a valid Line
                    """)
    void refusesWithAReason(String json, String reason) {
        assertThatThrownBy(() -> read(Line.class, json))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("Feature");
    }

    public record Booking(long id, LocalDate day) {}

    @Test
    void localDatesNeedNoKryo() {
        var type = (PojoTypeInfo<Booking>) JsonFormat.of(Booking.class).getProducedType();

        assertThat(type.<LocalDate>getTypeAt("day")).isEqualTo(Types.LOCAL_DATE);
    }

    @Test
    void refusesWhatIsNotAJsonObject() {
        assertThatThrownBy(() -> read(JsonRecord.class, "[1]")).hasMessageContaining("a JSON object was expected");
        assertThatThrownBy(() -> read(JsonRecord.class, "\0\0\0\0\1{}")).hasMessageContaining("schema registry");
    }

    private static <T> T read(Class<T> type, String json) {
        return JsonFormat.of(type).deserialize(json.replace('\'', '"').getBytes(UTF_8));
    }
}

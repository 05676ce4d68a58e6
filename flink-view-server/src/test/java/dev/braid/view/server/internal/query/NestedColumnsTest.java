package dev.braid.view.server.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.spi.Json;
import dev.braid.table.Change;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.feed.JsonRowEncoder;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NestedColumnsTest {
    private static final Shape SHAPE = new Shape(
            Shape.Kind.VIEW,
            List.of(
                    ServedColumn.of("k", "STRUCT<`id` INTEGER, `from` VARCHAR>"),
                    ServedColumn.of("a", "ARRAY<STRUCT<n INT, ok BOOLEAN, a DATE>>"),
                    ServedColumn.of("m", "MAP<VARCHAR, ARRAY<BIGINT>>"),
                    ServedColumn.of("d", "MAP<DECIMAL(4, 2), VARCHAR>"),
                    ServedColumn.of("x", "ARRAY")),
            List.of(0));
    private static final String ROW = """
            {"k":{"id":7,"from":"here"},"a":[{"N":1,"ok":true,"a":"2024-01-31"},null,{"N":3,"ok":false}],\
            "m":{"p.q":[4,5],"P":null},"d":{"1.50":"x"},"x":[1]}""";

    private static ServedQuery bind(String sql) {
        return new Select(sql).bind(SHAPE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            k->ID, v.k->from, k->*           | [7,"here",7,"here"]        | id from id_1 from_1
            a[1]->n, a[-1]->n, a[2]->n AS z  | [1,3,null]                 | n n_1 z
            a[0], a[4], a[-4], a[1]->a       | [null,null,null,"2024-01-31"] | KSQL_COL_0 KSQL_COL_1 KSQL_COL_2 a_1
            m['p.q'][2], m['P.Q'], m['P'][1] | [5,null,null]              | KSQL_COL_0 KSQL_COL_1 KSQL_COL_2
            d[1.5] y, d[2] z, x              | ["x",null,[1]]             | y z x
            """)
    void fieldsAndElementsAreSelected(String items, String cells, String names) {
        ServedQuery query = bind("SELECT " + items + " FROM v");

        assertThat(new String(Json.write(query.select(ROW)), UTF_8)).isEqualTo(cells);
        assertThat(query.outputs()).map(ServedQuery.Output::name).containsExactly(names.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            k->id = 7 AND k->from LIKE 'h%'           | true
            8 <= k->id                                | false
            a[1]->ok AND NOT a[3]->ok                 | true
            a[1]->n < a[3]->n AND m['p.q'][1] IN (4)  | true
            a[1]->a BETWEEN '2024-01-01' AND '2024-02-01' | true
            a[2]->n = 1 OR a[2]->n <> 1               | false
            k = STRUCT(from := 'here', ID := 7.0)     | true
            k <> STRUCT(id := 7, from := NULL)        | true
            k NOT IN (STRUCT(id := 8, from := ''), NULL) | false
            m['p.q'] IN (ARRAY[], ARRAY[4], ARRAY[4, 5, NULL], ARRAY[5, 4]) | false
            m['p.q'] = ARRAY[4, 5] AND d = MAP(1.5 := 'x') AND d <> MAP() | true
            a[3] = STRUCT(n := 3, ok := FALSE, a := NULL) | true
            m['P'] = ARRAY[] OR m['P'] <> ARRAY[]     | false
            a[2] IS NULL AND m['p.q'] IS NOT NULL     | true
            """)
    void fieldsAndElementsAreTested(String condition, boolean holds) {
        assertThat(bind("SELECT * FROM v WHERE " + condition).select(ROW) != null)
                .isEqualTo(holds);
    }

    @Test
    void aFieldOfTheKeyIsNotTheKey() {
        assertThat(bind("SELECT * FROM v WHERE k->id = 7").ranges()).allMatch(KeyRange::isAll);
        assertThat(bind("SELECT * FROM v WHERE k->id IS NULL").ranges()).allMatch(KeyRange::isAll);
        assertThat(bind("SELECT k->id, x FROM v").canSendTombstones()).isFalse();
        assertThat(bind("SELECT k, a[1] FROM v").canSendTombstones()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            k->to = 1     | column 26: there is no field "to"; there are id, from
            k.id = 1      | a field follows ->
            k[1] = 1      | takes no subscript; a field follows ->
            m->p = 1      | has no fields; use a subscript
            a['x'] = 1    | an array's subscript is a whole number
            m[1] IS NULL  | is not text
            x[1] = 1      | has no known members
            k = STRUCT(id := 1) | give each of the fields id, from
            k = STRUCT(id := 1, id := 1) | given twice
            k > 1         | can only be tested with =, <>, IN and IS NULL
            k = 1         | compare its parts
            k->id = 'one' | this INTEGER in the column k cannot take this value
            """)
    void aWrongPathIsRefusedWithItsRemedy(String condition, String message) {
        assertThatThrownBy(() -> bind("SELECT * FROM v WHERE " + condition)).hasMessageContaining(message);
    }

    @Test
    void anAnswerCannotOutgrowItsRowWithoutBound() {
        String elements = IntStream.range(0, 1001).mapToObj(i -> "a[" + i + "]").collect(Collectors.joining(","));

        assertThatThrownBy(() -> bind("SELECT " + elements + " FROM v")).hasMessageContaining("1000 fields");
        assertThatThrownBy(() -> bind("SELECT " + "d[1], d[1.0], ".repeat(9) + "k FROM v"))
                .hasMessageContaining("16 times");
    }

    @Test
    void mangledPathsAreAnsweredOrRefusedButNeverCrash() {
        Random random = new Random(17);
        List<String> pieces = List.of("->", "->*", "[", "]", "[1]", "[NULL]", "['']", "[1e99]", "-", ">", ".", "'", "");
        for (int round = 0; round < 5_000; round++) {
            StringBuilder sql = new StringBuilder("SELECT k->*, a[1]->n, d[1] FROM v WHERE m['p.q'][-1] > a[3]->n"
                    + " OR a = ARRAY[STRUCT(n := 1, ok := TRUE, a := NULL)] OR d = MAP(1 := '')");
            int at = random.nextInt(sql.length());
            sql.replace(at, at + random.nextInt(3), pieces.get(random.nextInt(pieces.size())));
            try {
                bind(sql.toString()).select(ROW);
            } catch (Refusal refusal) {
                assertThat(refusal.getMessage()).startsWith("line ");
            }
        }
    }

    record Place(String city) {}

    record PlaceKey(Place place) {}

    @Test
    void aTablesKeyMayBeANestedValueOrHoldOne() {
        Shape shape = new Shape(Shape.Kind.TABLE, List.of(ServedColumn.of("p", "STRUCT<city STRING>")), List.of(0));
        JsonRowEncoder<Place> encoder = new JsonRowEncoder<>("t", shape, List::of);
        Place place = new Place("Oslo");

        for (Object key : List.of(place, new PlaceKey(place))) {
            assertThat(encoder.change(Change.upsert(key, place)).key()).isEqualTo("{\"p\":{\"city\":\"Oslo\"}}");
        }
    }
}

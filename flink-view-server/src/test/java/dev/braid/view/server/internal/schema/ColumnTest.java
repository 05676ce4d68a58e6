package dev.braid.view.server.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnTest {

    @Test
    void spellingsOfOneTypeAreOneColumn() {
        assertThat(ServedColumn.of("n", " decimal (10,2 )")).isEqualTo(ServedColumn.of("n", "DECIMAL(10, 2)"));
        assertThat(ServedColumn.of("s", "text").domain()).isEqualTo(Domain.TEXT);
        assertThat(ServedColumn.of("s", "text").type()).hasToString("STRING");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            array<int>                                   | ARRAY<INTEGER>
            numeric(5,2) array array                     | ARRAY<ARRAY<DECIMAL(5, 2)>>
            Map < varchar(9),array<double precision>>    | MAP<STRING, ARRAY<DOUBLE>>
            struct<Ab text, "c, >" int array, `d``` map> | STRUCT<`Ab` STRING, `c, >` ARRAY<INTEGER>, `d``` MAP>
            STRUCT<at: TIMESTAMP(3) WITH TIME ZONE>      | STRUCT<`at` TIMESTAMP>
            STRUCT<>                                     | STRUCT
            ARRAY<UUID>                                  | ARRAY
            MAP<STRING                                   | MAP
            """)
    void aNestedTypeGetsKsqlDbsNameAndKeepsItThroughATopic(String written, String named) {
        Shape shape = new Shape(Shape.Kind.VIEW, List.of(ServedColumn.of("c", written)), List.of());

        assertThat(shape.columns().get(0).type()).hasToString(named);
        assertThat(Shape.fromJson(shape.toFullJson())).isEqualTo(shape);
    }

    record Tree(String label, List<Tree> children) {}

    record Grove(Tree tallest, Map<String, List<Long>> heights, List<Object> notes) {}

    @Test
    void aRecordDeclaresItsMembersAndIsStoredWithoutThem() {
        Shape shape = new Shape(Shape.Kind.VIEW, Records.columns(Grove.class), List.of());

        assertThat(shape.columns())
                .map(column -> column.type().toString())
                .containsExactly(
                        "STRUCT<`label` STRING, `children` ARRAY<STRUCT>>", "MAP<STRING, ARRAY<BIGINT>>", "ARRAY");
        assertThat(JsonFields.texts(shape.toJson(), "columnTypes")).containsExactly("STRUCT", "MAP", "ARRAY");
        assertThat(Shape.fromJson(shape.toFullJson())).isEqualTo(shape);
    }

    @Test
    void whatARestoreComparesKeepsItsFormat() {
        Shape shape = new Shape(Shape.Kind.VIEW, List.of(ServedColumn.of("c", "struct<a int,`b` text>")), List.of(0));

        assertThat(shape.toJson()).hasToString("""
                {"kind":"view","columnNames":["c"],"columnTypes":["STRUCT<A INT, `B` TEXT>"],"key":["c"]}""");
    }

    @Test
    void aMisspeltTypeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ServedColumn.of("n", "BIGNIT"))
                .withMessageContaining("no type BIGNIT");
    }

    @Test
    void textSortsAsItDoesInAView() {
        assertThat(List.of("", "\0", "a", "a\0", "ab", "é", "ÿ", "😀", "～"))
                .isSorted()
                .isSortedAccordingTo(Comparator.comparing(Domain.TEXT::ordered, Arrays::compareUnsigned));
    }
}

package dev.braid.join;

import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.avro.typeutils.AvroTypeInfo;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Keys of Avro's classes and of Flink SQL's. */
public class LibraryKeysTest {
    private static final DriverOptions OPTIONS =
            DriverOptions.defaults().restoreBetweenInputs(false).parallelism(3);

    /** What Avro's compiler would generate, at its shortest. */
    public static final class Click extends SpecificRecordBase {
        @SuppressWarnings("checkstyle:ConstantName") // Avro looks for this name.
        public static final Schema SCHEMA$ = SchemaBuilder.record("Click")
                .namespace(LibraryKeysTest.class.getName())
                .fields()
                .optionalString("user")
                .endRecord();

        private static final long serialVersionUID = 1L;

        @SuppressWarnings("serial") // Avro writes it.
        public CharSequence user;

        static Click of(CharSequence user) {
            Click click = new Click();
            click.user = user;
            return click;
        }

        public CharSequence getUser() {
            return user;
        }

        @Override
        public Schema getSchema() {
            return SCHEMA$;
        }

        @Override
        public Object get(int field) {
            return user;
        }

        @Override
        public void put(int field, Object value) {
            user = (CharSequence) value;
        }
    }

    private static final Schema TAGGED = SchemaBuilder.record("Tagged")
            .fields()
            .requiredDouble("weight")
            .name("tags")
            .type(SchemaBuilder.map().values(SchemaBuilder.nullable().stringType()))
            .noDefault()
            .endRecord();

    @Test
    void aGeneratedClassesTextMatchesAfterItHasCachedItsString() {
        TypeInformation<Click> clicks = new AvroTypeInfo<>(Click.class);
        try (var join = JoinDriver.start(
                clicks,
                clicks,
                OPTIONS,
                (left, right) -> IntervalJoin.of(
                                left.filter(click -> !click.user.toString().isEmpty() && click.user.hashCode() != 0),
                                right)
                        .on(Click::getUser, Click::getUser)
                        .between(ms(0), ms(10))
                        .uid("join")
                        .inner((l, r) -> l.user + "=" + r.user))) {
            for (int user = 0; user < 20; user++) {
                join.left(Click.of(new Utf8("u" + user)), 0).right(Click.of("u" + user), 0);
                join.expect("u" + user + "=u" + user);
            }
        }
    }

    @Test
    void utf8MatchesAString() {
        assertOnlyWholeKeysMatch(join -> join.on(row -> (CharSequence) utf8Of(row), row -> Words.key(row)));
        assertOnlyWholeKeysMatch(join -> join.on(LibraryKeysTest::utf8Of, Words::key));
        assertOnlyWholeKeysMatch(
                join -> join.on(row -> utf8Of(row), row -> row.startsWith("null") ? null : new Utf8(Words.key(row))));
    }

    @Test
    void lambdasOfWhichJavaKnowsOnlyThatTheyAreSerializableDoNotBuild() {
        assertThatThrownBy(() -> assertOnlyWholeKeysMatch(join -> join.on(row -> utf8Of(row), row -> Words.key(row))))
                .hasMessageContaining("Have every selector return one type, for example with toString()");
    }

    @Test
    void avroRecordsMatchUnlessAPartIsNull() {
        assertOnlyWholeKeysMatch(join -> join.on(row -> Click.of(utf8Of(row)), row -> Click.of(Words.key(row))));
        assertOnlyWholeKeysMatch(join -> join.on(
                row -> tagged(row, 0.0, Comparator.naturalOrder()),
                row -> tagged(row, -0.0, Comparator.reverseOrder()),
                new GenericRecordAvroTypeInfo(TAGGED)));
    }

    @Test
    void rowDataMatchesUnlessAPartIsNull() {
        InternalTypeInfo<RowData> type =
                InternalTypeInfo.ofFields(new DoubleType(), RowType.of(VarCharType.STRING_TYPE));
        assertOnlyWholeKeysMatch(join -> join.on(
                row -> rowData(row, RowKind.INSERT, 0.0),
                row -> type.toRowSerializer().toBinaryRow(rowData(row, RowKind.UPDATE_AFTER, -0.0)),
                type));
    }

    @Test
    void rowDataWithAMapOrWithoutItsTypeDoesNotBuild() {
        TypeInformation<RowData> withMap = InternalTypeInfo.ofFields(new MapType(new DoubleType(), new DoubleType()));
        for (var type : List.of(withMap, TypeInformation.of(RowData.class))) {
            assertThatThrownBy(() -> assertOnlyWholeKeysMatch(join -> join.on(row -> null, row -> null, type)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("RowData cannot be a key");
        }
    }

    private static void assertOnlyWholeKeysMatch(UnaryOperator<IntervalJoin<String, String>> keys) {
        try (var join = drive(
                OPTIONS,
                (left, right) -> keys.apply(IntervalJoin.of(left, right))
                        .between(ms(0), ms(10))
                        .uid("join")
                        .inner(Words::pair))) {
            join.left("null:a", 0).left("é:b", 0).left("k:c", 0).restore();
            join.right("null:x", 0).right("é:y", 0).right("other:z", 0).expect("(é:b,é:y)");
        }
    }

    /** One that was used before for a longer text, as Avro's readers do, and has cached its string. */
    private static Utf8 utf8Of(String row) {
        return Words.key(row) == null ? null : new Utf8("a longer text").set(Words.key(row));
    }

    private static GenericRecord tagged(String row, double weight, Comparator<String> order) {
        Map<String, String> tags = new TreeMap<>(order);
        tags.put("a", Words.key(row));
        tags.put("b", "same");
        GenericRecord key = new GenericData.Record(TAGGED);
        key.put("weight", weight);
        key.put("tags", tags);
        return key;
    }

    private static RowData rowData(String row, RowKind kind, double weight) {
        return GenericRowData.ofKind(kind, weight, GenericRowData.of(StringData.fromString(Words.key(row))));
    }
}

package dev.braid.join;

import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.engine.FlinkRelease;
import dev.braid.engine.keys.CommonKeyType;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeyParts;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

/** Keys that a user would call equal match, or the job does not build. */
public class EqualKeysTest {
    private static final DriverOptions KRYO =
            DriverOptions.defaults().restoreBetweenInputs(false).parallelism(3);

    public record Price(String currency, BigDecimal amount, double rate) {}

    public static class Bin {
        public String aisle;
        public BigDecimal height;

        static Bin of(String aisle, String height) {
            Bin bin = new Bin();
            bin.aisle = aisle;
            bin.height = new BigDecimal(height);
            return bin;
        }
    }

    /** It has no getters, so Flink leaves it to Kryo. */
    public static final class Opaque {
        private final String text;

        Opaque(String text) {
            this.text = text;
        }

        @Override
        public String toString() {
            return text;
        }
    }

    public record Wrapped(long id, Opaque part) {}

    @Test
    void numbersOfDifferentClassesMatchByValue() {
        assertMatchesByNumber(join -> join.on(row -> intOf(row), row -> longOf(row)));
        assertMatchesByNumber(join -> join.on(EqualKeysTest::intOf, EqualKeysTest::longOf));
        assertMatchesByNumber(join -> join.on(row -> (double) intOf(row), row -> decimalOf(row)));
        assertMatchesByNumber(join -> join.on(row -> intOf(row), row -> longOf(row), TypeInformation.of(Number.class)));
        assertMatchesByNumber(join -> join.on(
                row -> Row.of("k", intOf(row)),
                row -> Row.of("k", decimalOf(row)),
                Types.ROW(Types.STRING, Types.LONG)));
    }

    @Test
    void selectorsThatDeclareDifferentTypesMeetUnderOneThatHoldsBoth() {
        assertThat(CommonKeyType.of(Types.INT, Types.LONG)).isEqualTo(Types.LONG);
        assertThat(CommonKeyType.of(Types.DOUBLE, Types.LONG)).isEqualTo(Types.BIG_DEC);
        assertThat(CommonKeyType.of(TypeInformation.of(StringBuilder.class), Types.STRING))
                .isEqualTo(Types.STRING);
        assertThat(CommonKeyType.of(Types.TUPLE(Types.INT, Types.STRING), Types.TUPLE(Types.LONG, Types.STRING)))
                .isEqualTo(Types.TUPLE(Types.LONG, Types.STRING));
        assertThat(CommonKeyType.of(Types.TUPLE(Types.INT), Types.TUPLE(Types.STRING)))
                .isNull();
    }

    @Test
    void textMatchesWhateverItsClass() {
        assertMatchesByNumber(join -> join.<CharSequence>on(
                row -> new StringBuilder(Words.key(row)), row -> CharBuffer.wrap(Words.key(row))));
        assertMatchesByNumber(join -> join.on(
                row -> Row.of(new StringBuilder(Words.key(row))),
                row -> Row.of(Words.key(row)),
                Types.ROW(Types.STRING)));
    }

    @Test
    void theFormsOfOneValueMatch() {
        assertMatchesByNumber(join -> join.on(row -> decimalOf(row), row -> new BigDecimal(Words.key(row))));
        assertMatchesByNumber(
                join -> join.on(row -> BigInteger.valueOf(intOf(row)), row -> new BigInteger(Words.key(row))));
        assertMatchesByNumber(join -> join.on(row -> -(double) intOf(row), row -> (double) -intOf(row)));
        assertMatchesByNumber(join -> join.on(
                row -> new Price("EUR", decimalOf(row), 0.0),
                row -> new Price("EUR", new BigDecimal(intOf(row)), -0.0)));
        assertMatchesByNumber(join ->
                join.on(row -> Bin.of("a", Words.key(row)), row -> Bin.of("a", Words.key(row) + ".00")));
        assertMatchesByNumber(join -> join.on(
                row -> Row.ofKind(RowKind.UPDATE_AFTER, intOf(row)), row -> Row.of(intOf(row)), Types.ROW(Types.INT)));
        assertMatchesByNumber(join -> join.on(row -> new UUID(0, intOf(row)), row -> new UUID(0, intOf(row))));
    }

    @Test
    void mapsMatchInAnyOrder() {
        assertMatchesByNumber(join -> join.on(
                row -> new TreeMap<>(Map.of("a", intOf(row), "b", 0)),
                row -> new TreeMap<>(Map.of("a", intOf(row), "b", 0)).descendingMap(),
                Types.MAP(Types.STRING, Types.INT)));
    }

    @Test
    void setsMatchInAnyOrder() {
        assumeFalse(FlinkRelease.IS_1_20, "It has no type for sets");
        assertMatchesByNumber(join -> join.on(
                row -> new LinkedHashSet<>(List.of(-1, intOf(row))),
                row -> new LinkedHashSet<>(List.of(intOf(row), -1)),
                Types.SET(Types.INT)));
    }

    @Test
    void aNullPartMatchesNothingInAnyCompositeKey() {
        assertNeverMatches(row -> Bin.of(null, "1"), TypeInformation.of(Bin.class));
        assertNeverMatches(row -> Tuple1.of(Bin.of(null, "1")), Types.TUPLE(TypeInformation.of(Bin.class)));
        assertNeverMatches(row -> new String[] {"a", null}, TypeInformation.of(String[].class));
        assertNeverMatches(row -> Collections.singletonMap("a", null), Types.MAP(Types.STRING, Types.STRING));
    }

    @Test
    void aNumberThatTheKeysTypeCannotHoldMatchesNothing() {
        assertNeverMatches(row -> Row.of((1L << 32) + 1), Types.ROW(Types.INT));
        assertNeverMatches(row -> Row.of(1.5), Types.ROW(Types.LONG));
    }

    @Test
    void keysThatCouldNeverBeEqualDoNotBuild() {
        List<UnaryOperator<IntervalJoin<String, String>>> mismatched = List.of(
                join -> join.on(row -> longOf(row), row -> Words.key(row)),
                join -> join.on(row -> new UUID(0, 0), row -> Words.key(row)),
                join -> join.on(EqualKeysTest::longOf, Words::key),
                join -> join.on(row -> new Price(row, BigDecimal.ONE, 1), row -> new Wrapped(1, null)),
                join -> join.<Object>on(row -> row, row -> row));
        for (var keys : mismatched) {
            assertThatThrownBy(() -> join(KRYO, keys))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("return one type");
        }
    }

    @Test
    void aClassThatKryoSerializesBuildsOnlyOnceTheUserVouchesForIt() {
        UnaryOperator<IntervalJoin<String, String>> keys = join -> join.on(
                row -> new Wrapped(1, new Opaque(Words.key(row))), row -> new Wrapped(1, new Opaque(Words.key(row))));
        assertThatThrownBy(() -> join(KRYO, keys))
                .hasMessageContainingAll(
                        "its part " + Opaque.class.getName() + " is serialized by Kryo",
                        "public record",
                        "add " + Opaque.class.getName() + " to the setting braid.keys.by-bytes");
        try (var join = join(KRYO.set(KeyParts.BY_BYTES, List.of(Opaque.class.getName())), keys)) {
            join.left("1:a", 0).right("1:x", 0).right("2:y", 0).expect("(1:a,1:x)");
        }
    }

    @Test
    void aPartOfAnotherKindThanItsTypeStopsTheJob() {
        try (var join = join(KRYO, on -> on.on(row -> Row.of(row), row -> Row.of(1L), Types.ROW(Types.LONG)))) {
            assertThatThrownBy(() -> join.left("a", 0))
                    .hasStackTraceContaining("is a java.lang.String where the key's type has a java.lang.Long");
        }
    }

    @Test
    void theUsersKeyIsNeverChanged() throws Exception {
        Bin bin = Bin.of("a", "1.50");
        Tuple1<Bin> key = Tuple1.of(bin);
        KeyCodec<Tuple1<Bin>> codec = KeyCodec.of(
                Types.TUPLE(TypeInformation.of(Bin.class)), StreamExecutionEnvironment.getExecutionEnvironment());
        assertThat(codec.decode(codec.encode(key)).f0.height).hasToString("1.5");
        assertThat(key.f0).isSameAs(bin);
        assertThat(bin.height).hasToString("1.50");
    }

    private static <K> void assertNeverMatches(KeySelector<String, K> key, TypeInformation<K> type) {
        try (var join = join(KRYO, on -> on.on(key, key, type))) {
            join.left("a", 0).right("x", 0).expect();
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    private static void assertMatchesByNumber(UnaryOperator<IntervalJoin<String, String>> keys) {
        try (var join = join(KRYO, keys)) {
            List.of("0:a", "1:b", "10:c", "200:d", "7:e").forEach(row -> join.left(row, 0));
            join.restore();
            List.of("0:w", "1:x", "10:y", "200:z", "8:v").forEach(row -> join.right(row, 0));
            join.expect("(0:a,0:w)", "(1:b,1:x)", "(10:c,10:y)", "(200:d,200:z)");
        }
    }

    private static JoinDriver<String, String, String> join(
            DriverOptions options, UnaryOperator<IntervalJoin<String, String>> keys) {
        return drive(
                options,
                (left, right) -> keys.apply(IntervalJoin.of(left, right))
                        .between(ms(0), ms(10))
                        .uid(UID)
                        .inner(Words::pair));
    }

    private static int intOf(String row) {
        return Integer.parseInt(Words.key(row));
    }

    private static long longOf(String row) {
        return intOf(row);
    }

    private static BigDecimal decimalOf(String row) {
        return new BigDecimal(Words.key(row) + ".00");
    }
}

package dev.braid.e2e.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import dev.braid.view.sql.SqlRow;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.formats.avro.typeutils.AvroTypeInfo;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * A type of key, and a value of it for each key of an {@link Entry}. No two of those are equal by value. Stored
 * savepoints hold the values, and the nested classes by name, so neither may change.
 */
public record KeyKind<K>(String name, TypeInformation<K> type, Values<K> values) implements Serializable {
    static final List<KeyKind<?>> ALL = List.of(
            new KeyKind<>("integer", Types.INT, n -> (n - 5) * 1_000),
            new KeyKind<>("long", Types.LONG, n -> (n - 5L) << (2 * n)),
            new KeyKind<>("double", Types.DOUBLE, KeyKind::real),
            new KeyKind<>("float", Types.FLOAT, n -> (float) real(n)),
            new KeyKind<>("decimal", Types.BIG_DEC, KeyKind::decimal),
            new KeyKind<>(
                    "big-integer", Types.BIG_INT, n -> BigInteger.valueOf(n - 5).shiftLeft(4 * n)),
            new KeyKind<>("string", Types.STRING, KeyKind::text),
            new KeyKind<>("uuid", TypeInformation.of(UUID.class), n -> new UUID(n, -n)),
            new KeyKind<>("enum", Types.ENUM(Letter.class), n -> Letter.values()[n]),
            new KeyKind<>("bytes", TypeInformation.of(byte[].class), n -> text(n).getBytes(UTF_8)),
            new KeyKind<Tuple2<Integer, BigDecimal>>(
                    "tuple", Types.TUPLE(Types.INT, Types.BIG_DEC), n -> Tuple2.of(n % 2, decimal(n))),
            new KeyKind<>("row", Types.ROW(Types.STRING, Types.DOUBLE), n -> Row.of(text(n % 2), real(n))),
            new KeyKind<>("record", Types.POJO(Price.class), n -> new Price(n % 2, text(n), decimal(n))),
            new KeyKind<>("pojo", Types.POJO(Account.class), Account::of),
            new KeyKind<>("avro", new AvroTypeInfo<>(Generated.class), Generated::of),
            new KeyKind<>("utf8", TypeInformation.of(Utf8.class), n -> new Utf8(text(n))),
            new KeyKind<>("char-sequence", TypeInformation.of(CharSequence.class), n -> new Utf8(text(n))),
            new KeyKind<>(
                    "json",
                    JsonRecord.TYPE,
                    n -> JsonRecord.parse("{\"shop\":\"" + text(n % 2) + "\",\"id\":" + decimal(n) + "}")),
            new KeyKind<>("sql-row", SqlRow.TYPE, n -> SqlRow.of(n, (long) n, text(n), decimal(n), real(n))),
            new KeyKind<>("plain-double", Types.DOUBLE, n -> n * 0.25),
            new KeyKind<>("plain-decimal", Types.BIG_DEC, KeyKind::plain),
            new KeyKind<Tuple2<Row, Price>>(
                    "plain-composite",
                    Types.TUPLE(Types.ROW(Types.LONG, Types.DOUBLE), Types.POJO(Price.class)),
                    n -> Tuple2.of(Row.of((long) n, n * 0.25), new Price(n % 2, text(n), plain(n)))),
            new KeyKind<>(
                    "plain-json", JsonRecord.TYPE, n -> JsonRecord.parse("{\"shop\":\"a\",\"id\":" + plain(n) + "}")),
            new KeyKind<>("plain-sql-row", SqlRow.TYPE, n -> SqlRow.of(n, (long) n, text(n), plain(n), n * 0.25)));

    private static final int COUNT = Entry.KEYS + 3;

    interface Values<K> extends IntFunction<K>, Serializable {}

    /** The value for an entry's key or reference, such as {@code k7}. */
    K of(String key) {
        return values.apply(number(key));
    }

    /** The reverse. A key that comes out of an operator must be spelled as it went in. */
    String nameOf(K key) {
        return IntStream.range(0, COUNT)
                .filter(n -> Objects.deepEquals(values.apply(n), key))
                .mapToObj(n -> "k" + n)
                .findFirst()
                .orElse("the unknown key " + key);
    }

    static int number(String key) {
        return Integer.parseInt(key.substring(1));
    }

    @Override
    public String toString() {
        return name;
    }

    /** The first is -0.0. */
    private static double real(int n) {
        return n * -0.25;
    }

    /** 0.00, 10.000, 2E+1, 30, 40.0, 50.00 and so on. */
    private static BigDecimal decimal(int n) {
        return BigDecimal.valueOf(n, -1).setScale((n + 3) % 5 - 1);
    }

    /** 0, 2.5, 5, 7.5, 10 and so on, each in its usual spelling. */
    private static BigDecimal plain(int n) {
        return BigDecimal.valueOf(25L * n, 1).setScale(n % 2);
    }

    private static String text(int n) {
        return n == 0 ? "" : "clé " + n;
    }

    public enum Letter {
        A,
        B,
        C,
        D,
        E,
        F,
        G,
        H,
        I,
        J,
        K,
        L,
        M,
        N,
        O,
        P,
        Q,
        R,
        S,
        T,
        U,
        V,
        W,
        X,
        Y,
        Z,
        OTHER
    }

    public record Price(int shop, String item, BigDecimal amount) {}

    public static final class Account {
        public long number;
        public String bank = "";

        static Account of(int n) {
            Account account = new Account();
            account.number = n;
            account.bank = text(n % 2);
            return account;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Account that && number == that.number && bank.equals(that.bank);
        }

        @Override
        public int hashCode() {
            return Objects.hash(number, bank);
        }
    }

    /** What Avro's compiler would generate, at its shortest. */
    public static final class Generated extends SpecificRecordBase {
        @SuppressWarnings("checkstyle:ConstantName") // Avro looks for this name.
        public static final Schema SCHEMA$ = SchemaBuilder.record("Generated")
                .namespace(KeyKind.class.getName())
                .fields()
                .requiredInt("id")
                .requiredString("region")
                .endRecord();

        private static final long serialVersionUID = 1L;

        public int id;

        @SuppressWarnings("serial") // Avro writes it.
        public CharSequence region = "";

        static Generated of(int n) {
            Generated key = new Generated();
            key.id = n;
            key.region = new Utf8(text(n % 2));
            return key;
        }

        @Override
        public Schema getSchema() {
            return SCHEMA$;
        }

        @Override
        public Object get(int field) {
            return field == 0 ? id : region;
        }

        @Override
        public void put(int field, Object value) {
            if (field == 0) {
                id = (Integer) value;
            } else {
                region = (CharSequence) value;
            }
        }
    }
}

package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Numbers in every class and spelling, alone and inside other keys, get one key exactly if they have one value. */
class KeyPropertiesTest {
    private static final StreamExecutionEnvironment ENV = StreamExecutionEnvironment.getExecutionEnvironment();

    private static final List<BigDecimal> VALUES = Stream.of(
                    "0",
                    "1",
                    "-1",
                    "10",
                    "100",
                    "0.1",
                    "0.5",
                    "-2.25",
                    "127",
                    "128",
                    "65536",
                    "16777217",
                    "4294967297",
                    "9007199254740993",
                    "9223372036854775807",
                    "9223372036854775808",
                    "-9223372036854775808",
                    "1e23",
                    "0.1000000000000000001",
                    "1e-7",
                    "1e400")
            .map(BigDecimal::new)
            .toList();

    private static final List<TypeInformation<?>> NUMBERS = List.of(
            Types.BYTE,
            Types.SHORT,
            Types.INT,
            Types.LONG,
            Types.FLOAT,
            Types.DOUBLE,
            Types.BIG_INT,
            Types.BIG_DEC,
            TypeInformation.of(Number.class));

    /** A type of key, and a way to put a number into one. */
    private record Shape(TypeInformation<?> type, Function<Object, Object> around) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void keysAreEqualExactlyIfTheirValuesAre(long seed) throws Exception {
        Random random = new Random(seed);
        for (TypeInformation<?> number : NUMBERS) {
            Shape shape = shapeOf(number, random);
            KeyCodec<?> codec = InstantiationUtil.clone(KeyCodec.of(shape.type(), ENV));
            Map<Key, BigDecimal> valueOfKey = new HashMap<>();
            for (BigDecimal value : VALUES) {
                String what = "seed " + seed + ": " + value + " in " + shape.type();
                List<Number> spellings = spellingsOf(value, random);
                Set<Key> keys = new HashSet<>();
                for (Number spelling : spellings) {
                    keys.add(codec.encodeForMatch(shape.around().apply(spelling)));
                }
                assertThat(keys).as(what).hasSize(1);
                Key key = keys.iterator().next();
                if (spellings.stream().anyMatch(number.getTypeClass()::isInstance)) {
                    assertThat(key).as(what).isNotNull();
                }
                if (key != null) {
                    assertThat(valueOfKey.put(key, value)).as(what).isNull();
                    assertThat(codec.isCanonical(key.bytes())).as(what).isTrue();
                }
            }
        }
    }

    @Test
    void keysOfOneFormKeepTheBytesOfTheirSerializer() throws Exception {
        assertBytesKept(Types.LONG, 42L);
        assertBytesKept(Types.STRING, "naïve");
        assertBytesKept(Types.DOUBLE, 0.1);
        assertBytesKept(Types.BIG_INT, BigInteger.TEN);
        assertBytesKept(Types.TUPLE(Types.INT, Types.STRING), Tuple2.of(1, "a"));
        assertBytesKept(Types.ROW(Types.INT, Types.STRING), Row.of(1, null));
        assertBytesKept(TypeInformation.of(UUID.class), new UUID(1, 2));
        for (String decimal : List.of("0", "10", "1000", "-1.5", "0.001", "123456789012345678901234567890")) {
            assertBytesKept(Types.BIG_DEC, new BigDecimal(decimal));
        }
    }

    @Test
    void aVastExponentIsNeverWrittenOut() throws Exception {
        BigDecimal vast = new BigDecimal("1e99999999");
        for (TypeInformation<?> number : NUMBERS) {
            Key key = KeyCodec.of(number, ENV).encodeForMatch(vast);
            assertThat(key == null ? 0 : key.bytes().length).isLessThan(64);
        }
    }

    private static <K> void assertBytesKept(TypeInformation<K> type, K key) throws Exception {
        DataOutputSerializer plain = new DataOutputSerializer(32);
        type.createSerializer(ENV.getConfig().getSerializerConfig()).serialize(key, plain);
        assertThat(KeyCodec.of(type, ENV).encode(key).bytes()).isEqualTo(plain.getCopyOfBuffer());
    }

    private static Shape shapeOf(TypeInformation<?> number, Random random) {
        Shape shape = new Shape(number, value -> value);
        for (int depth = random.nextInt(3); depth > 0; depth--) {
            TypeInformation<?> type = shape.type();
            Shape outer = switch (random.nextInt(5)) {
                case 0 -> new Shape(Types.TUPLE(Types.STRING, type), part -> Tuple2.of("k", part));
                case 1 -> new Shape(Types.ROW(type), part -> Row.ofKind(anyKind(random), part));
                case 2 -> new Shape(Types.LIST(type), List::of);
                case 3 -> new Shape(Types.SET(type), Set::of);
                default -> new Shape(Types.MAP(Types.STRING, type), part -> anyOrder(part, random));
            };
            shape = new Shape(outer.type(), shape.around().andThen(outer.around()));
        }
        return shape;
    }

    private static RowKind anyKind(Random random) {
        return RowKind.values()[random.nextInt(RowKind.values().length)];
    }

    private static Map<String, Object> anyOrder(Object part, Random random) {
        TreeMap<String, Object> map = new TreeMap<>(Map.of("a", part, "b", part));
        return random.nextBoolean() ? map : map.descendingMap();
    }

    /** The value in every class that prints as it, and as decimals of several scales. */
    private static List<Number> spellingsOf(BigDecimal value, Random random) {
        List<Number> spellings = new ArrayList<>(List.of(
                value.byteValue(),
                value.shortValue(),
                value.intValue(),
                value.longValue(),
                value.floatValue(),
                value.doubleValue(),
                -value.floatValue(),
                -value.doubleValue(),
                new BigInteger(value.toBigInteger().toString()),
                value.stripTrailingZeros(),
                new BigDecimal(new BigInteger(value.unscaledValue().toString()), value.scale()),
                value.setScale(value.scale() + 1 + random.nextInt(30))));
        spellings.removeIf(
                each -> each.toString().contains("Infinity") || new BigDecimal(each.toString()).compareTo(value) != 0);
        return spellings;
    }
}

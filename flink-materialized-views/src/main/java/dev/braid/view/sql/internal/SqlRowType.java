package dev.braid.view.sql.internal;

import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.Texts;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.view.sql.SqlRow;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The type of {@link SqlRow}. A row is its length, then a tag and the bytes of each value. Equal rows have equal bytes.
 */
public final class SqlRowType extends OpaqueTypeInfo<SqlRow> {
    private static final long serialVersionUID = 1L;

    // Stored: a tag never changes its meaning.
    private static final int NULL = 0;
    private static final int FALSE = 1;
    private static final int TRUE = 2;
    private static final int TINYINT = 3;
    private static final int SMALLINT = 4;
    private static final int INTEGER = 5;
    private static final int BIGINT = 6;
    private static final int REAL = 7;
    private static final int DOUBLE = 8;
    private static final int DECIMAL = 9;
    private static final int VARCHAR = 10;
    private static final int BYTES = 11;
    private static final int DATE = 12;
    private static final int TIME = 13;
    private static final int TIMESTAMP = 14;
    /** Milliseconds, and then the nanoseconds beyond them, which are never zero. */
    private static final int FINE_TIMESTAMP = 15;

    // All tags are taken, so a nested value has that of null, with a number: one of these, plus four times its size.
    private static final int ARRAY = 1;
    private static final int MAP = 2;
    private static final int STRUCT = 3;
    private static final int NESTED_BITS = 2;

    /** Such a number that is of none of those kinds. */
    private static final int READ_ORDER = 1 << NESTED_BITS;

    private static final int NANOS_IN_MILLI = 1_000_000;

    /** Above a number's tag is its width in bytes. */
    private static final int TAG_BITS = 4;

    public SqlRowType() {
        super(SqlRow.class);
    }

    @Override
    public TypeSerializer<SqlRow> createSerializer(SerializerConfig config) {
        return new Serializer();
    }

    public static final class Factory extends TypeInfoFactory<SqlRow> {
        @Override
        public TypeInformation<SqlRow> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return SqlRow.TYPE;
        }
    }

    private static final class Serializer extends ValueSerializer<SqlRow> {
        private static final long serialVersionUID = 1L;

        @Override
        public void serialize(SqlRow row, DataOutputView out) throws IOException {
            Varints.write(row.size(), out);
            for (int i = 0; i < row.size(); i++) {
                write(row.get(i), out);
            }
        }

        @Override
        public SqlRow deserialize(DataInputView in) throws IOException {
            @Nullable Object[] values = new Object[(int) Varints.read(in)];
            for (int i = 0; i < values.length; i++) {
                values[i] = read(in);
            }
            return SqlRow.of(values);
        }

        @Override
        protected Object identity() {
            return "SQL row";
        }

        @Override
        public TypeSerializerSnapshot<SqlRow> snapshotConfiguration() {
            return new Snapshot();
        }
    }

    private static void write(@Nullable Object value, DataOutputView out) throws IOException {
        if (value == null) {
            out.write(NULL);
        } else if (value instanceof Long number) {
            write(BIGINT, number, out);
        } else if (value instanceof Integer number) {
            write(INTEGER, number, out);
        } else if (value instanceof String text) {
            out.write(VARCHAR);
            Texts.write(text, out);
        } else if (value instanceof BigDecimal number) {
            write(DECIMAL, number.scale(), out);
            Varints.writeBytes(number.unscaledValue().toByteArray(), out);
        } else if (value instanceof Double number) {
            out.write(DOUBLE);
            out.writeDouble(number);
        } else if (value instanceof Boolean truth) {
            out.write(truth ? TRUE : FALSE);
        } else if (value instanceof Instant time) {
            int beyond = time.get(ChronoField.NANO_OF_SECOND) % NANOS_IN_MILLI;
            write(beyond == 0 ? TIMESTAMP : FINE_TIMESTAMP, time.toEpochMilli(), out);
            if (beyond != 0) {
                Varints.write(beyond, out);
            }
        } else if (value instanceof LocalDate date) {
            write(DATE, date.toEpochDay(), out);
        } else if (value instanceof LocalTime time) {
            write(TIME, time.toNanoOfDay(), out);
        } else if (value instanceof Short number) {
            write(SMALLINT, number, out);
        } else if (value instanceof Byte number) {
            write(TINYINT, number, out);
        } else if (value instanceof Float number) {
            out.write(REAL);
            out.writeFloat(number);
        } else if (value instanceof byte[] bytes) {
            out.write(BYTES);
            Varints.writeBytes(bytes, out);
        } else if (value instanceof ReadOrder order) {
            write(NULL, READ_ORDER, out);
            out.writeLong(order.place());
        } else if (value instanceof SqlRow struct) {
            writeNested(STRUCT, struct.values(), out);
        } else if (value instanceof List<?> elements) {
            writeNested(ARRAY, elements, out);
        } else if (value instanceof Map<?, ?> map) {
            write(NULL, (long) map.size() << NESTED_BITS | MAP, out);
            for (Map.Entry<?, ?> entry : NestedValues.sorted(map).entrySet()) {
                write(entry.getKey(), out);
                write(entry.getValue(), out);
            }
        } else {
            throw new IllegalArgumentException(
                    "a SqlRow cannot hold a " + value.getClass().getName());
        }
    }

    /** The high bytes come first, so keys that grow with time are stored next to each other. */
    private static void write(int tag, long number, DataOutputView out) throws IOException {
        long unsigned = Varints.zigzag(number);
        int width = Long.BYTES - Long.numberOfLeadingZeros(unsigned) / Byte.SIZE;
        out.write(width << TAG_BITS | tag);
        int left = width;
        for (; left >= Integer.BYTES; left -= Integer.BYTES) {
            out.writeInt((int) (unsigned >>> (Byte.SIZE * (left - Integer.BYTES))));
        }
        if (left >= Short.BYTES) {
            out.writeShort((int) (unsigned >>> (Byte.SIZE * (left - Short.BYTES))));
        }
        if (left % Short.BYTES != 0) {
            out.write((int) unsigned);
        }
    }

    private static @Nullable Object read(DataInputView in) throws IOException {
        int header = in.readUnsignedByte();
        int tag = header & ((1 << TAG_BITS) - 1);
        long number = number(in, header >>> TAG_BITS);
        return switch (tag) {
            case NULL -> number == 0 ? null : readNested(number, in);
            case FALSE -> false;
            case TRUE -> true;
            case TINYINT -> (byte) number;
            case SMALLINT -> (short) number;
            case INTEGER -> (int) number;
            case BIGINT -> number;
            case REAL -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case DECIMAL -> new BigDecimal(new BigInteger(Varints.readBytes(in)), (int) number);
            case VARCHAR -> Texts.read(in);
            case BYTES -> Varints.readBytes(in);
            case DATE -> LocalDate.ofEpochDay(number);
            case TIME -> LocalTime.ofNanoOfDay(number);
            case TIMESTAMP -> Instant.ofEpochMilli(number);
            case FINE_TIMESTAMP -> Instant.ofEpochMilli(number).plusNanos(Varints.read(in));
            default -> throw new IOException("a stored SQL row has the unknown tag " + tag);
        };
    }

    private static void writeNested(int kind, List<?> parts, DataOutputView out) throws IOException {
        write(NULL, (long) parts.size() << NESTED_BITS | kind, out);
        for (Object part : parts) {
            write(part, out);
        }
    }

    private static Object readNested(long number, DataInputView in) throws IOException {
        if (number == READ_ORDER) {
            return new ReadOrder(in.readLong());
        }
        int size = (int) (number >>> NESTED_BITS);
        long kind = number & ((1 << NESTED_BITS) - 1);
        if (kind == MAP) {
            Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
            for (int i = 0; i < size; i++) {
                map.put(read(in), read(in));
            }
            return map;
        }
        @Nullable Object[] parts = new Object[size];
        for (int i = 0; i < size; i++) {
            parts[i] = read(in);
        }
        return kind == STRUCT ? SqlRow.of(parts) : Collections.unmodifiableList(Arrays.asList(parts));
    }

    private static long number(DataInputView in, int width) throws IOException {
        long unsigned = 0;
        int left = width;
        for (; left >= Integer.BYTES; left -= Integer.BYTES) {
            unsigned = unsigned << Integer.SIZE | Integer.toUnsignedLong(in.readInt());
        }
        if (left >= Short.BYTES) {
            unsigned = unsigned << Short.SIZE | in.readUnsignedShort();
        }
        if (left % Short.BYTES != 0) {
            unsigned = unsigned << Byte.SIZE | in.readUnsignedByte();
        }
        return Varints.unzigzag(unsigned);
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot extends WrapperSnapshot<SqlRow> {
        public Snapshot() {
            super("SQL row", 1);
        }

        @Override
        protected TypeSerializer<SqlRow> restore(List<TypeSerializer<?>> nested) {
            return new Serializer();
        }
    }
}

package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.table.spi.SortKeys;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** An order of rows as bytes that sort unsigned, none a prefix of another. They are stored, so they never change. */
public record Ordering<T>(List<Term<T>> terms) implements Serializable {
    private static final int NULL_FIRST = 0;
    private static final int PRESENT = 1;
    private static final int NULL_LAST = 2;

    /** One selected value and its direction. */
    public record Term<T>(KeySelector<T, ?> value, boolean descending, boolean nullsFirst) implements Serializable {}

    /** The part of the order that a restore can check. */
    public String describe() {
        return terms.stream()
                .map(term ->
                        (term.descending() ? "desc" : "asc") + (term.nullsFirst() ? " nulls first" : " nulls last"))
                .collect(Collectors.joining(", "));
    }

    void open(OperatorContext<?> context) throws Exception {
        for (Term<T> term : terms) {
            context.adopt(term.value());
        }
    }

    byte[] bytes(T row) throws Exception {
        Buffer out = new Buffer(false);
        for (Term<T> term : terms) {
            Object value = term.value().getKey(row);
            if (value == null) {
                out.write(term.nullsFirst() ? NULL_FIRST : NULL_LAST);
                continue;
            }
            out.write(PRESENT);
            int start = out.size();
            append(value, out);
            if (term.descending()) {
                out.invertFrom(start);
            }
        }
        return out.toByteArray();
    }

    /** Bytes that tell one value from all others, even from a decimal that differs only in scale. */
    static byte[] identity(Object value) {
        Buffer out = new Buffer(true);
        append(value, out);
        return out.toByteArray();
    }

    private static void append(Object value, Buffer out) {
        if (value instanceof byte[] bytes) {
            for (byte next : bytes) {
                out.write(next);
                if (next == 0) {
                    out.write(1);
                }
            }
            out.write(0);
            out.write(0);
        } else if (value instanceof Row row) {
            appendParts(row.getArity(), row::getField, out);
        } else if (value instanceof Tuple tuple) {
            appendParts(tuple.getArity(), tuple::getField, out);
        } else if (value instanceof List<?> list) {
            appendParts(list.size(), list::get, out);
        } else {
            SortKeys.append(value, out);
            if (out.withScales && value instanceof BigDecimal decimal) {
                SortKeys.append(decimal.scale(), out);
            }
        }
    }

    /** The end of the parts is less than a null part, which is less than any other. */
    private static void appendParts(int count, IntFunction<@Nullable Object> parts, Buffer out) {
        for (int i = 0; i < count; i++) {
            Object part = parts.apply(i);
            out.write(part == null ? 1 : 2);
            if (part != null) {
                append(part, out);
            }
        }
        out.write(0);
    }

    private static final class Buffer extends ByteArrayOutputStream {
        final boolean withScales;

        Buffer(boolean withScales) {
            this.withScales = withScales;
        }

        /** As the inherited method, without its lock. */
        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized") // A buffer never leaves its thread.
        public void write(int next) {
            if (count == buf.length) {
                buf = Arrays.copyOf(buf, 2 * count);
            }
            buf[count++] = (byte) next;
        }

        void invertFrom(int start) {
            for (int i = start; i < count; i++) {
                buf[i] = (byte) ~buf[i];
            }
        }
    }
}

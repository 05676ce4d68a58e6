package dev.braid.view.internal;

import dev.braid.view.Aggregate;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * Counts, sums and averages. They are exact, so a retraction leaves no trace, not even of a double, and only a result
 * can overflow.
 */
public final class Sums {
    /** The total, and the number of values of each scale or special kind. */
    private static final TypeInformation<Tuple2<BigDecimal, Map<Integer, Long>>> EXACT =
            Types.TUPLE(Types.BIG_DEC, Types.MAP(Types.INT, Types.LONG));

    private static final int NOT_A_NUMBER = Integer.MIN_VALUE;
    private static final int PLUS_INFINITY = Integer.MIN_VALUE + 1;
    private static final int MINUS_INFINITY = Integer.MIN_VALUE + 2;

    private Sums() {}

    public static <T> Accumulation<T, ?, Long> count() {
        return new Accumulations.Folded<>("count", new Count<>(), Types.LONG);
    }

    public static <N extends Number> Accumulation<N, ?, Long> ofLongs() {
        return new Accumulations.Folded<>(
                "long sum", new LongSum<>(), PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO);
    }

    /** The sum has the greatest scale among the values that are there now. */
    public static Accumulation<BigDecimal, ?, BigDecimal> ofDecimals() {
        return exact(
                "decimal sum",
                (total, kinds) -> total.setScale(Collections.max(kinds.keySet()), RoundingMode.UNNECESSARY));
    }

    public static <N extends Number> Accumulation<N, ?, Double> ofDoubles() {
        return exact("double sum", (total, kinds) -> orSpecial(total, kinds));
    }

    public static <N extends Number> Accumulation<N, ?, Double> average() {
        return exact("average", (total, kinds) -> orSpecial(total.divide(count(kinds), MathContext.DECIMAL128), kinds));
    }

    public static Accumulation<BigDecimal, ?, BigDecimal> average(int scale) {
        return exact("decimal average", (total, kinds) -> total.divide(count(kinds), scale, RoundingMode.HALF_UP));
    }

    private static <N extends Number, R> Accumulation<N, ?, R> exact(String kind, Finish<R> finish) {
        return new Accumulations.Folded<>(kind, new ExactSum<>(finish), EXACT);
    }

    private static BigDecimal count(Map<Integer, Long> kinds) {
        return BigDecimal.valueOf(
                kinds.values().stream().mapToLong(Long::longValue).sum());
    }

    private static double orSpecial(BigDecimal finite, Map<Integer, Long> kinds) {
        double special = (kinds.containsKey(NOT_A_NUMBER) ? Double.NaN : 0)
                + (kinds.containsKey(PLUS_INFINITY) ? Double.POSITIVE_INFINITY : 0)
                + (kinds.containsKey(MINUS_INFINITY) ? Double.NEGATIVE_INFINITY : 0);
        if (Double.isNaN(special)) {
            return Double.NaN;
        }
        return special == 0 ? finite.doubleValue() : special;
    }

    private interface Finish<R> extends Serializable {
        R apply(BigDecimal total, Map<Integer, Long> kinds);
    }

    private record Count<T>() implements Aggregate.Fold<T, Long, Long> {
        @Override
        public Long empty() {
            return 0L;
        }

        @Override
        public Long add(Long count, T row, long weight) {
            return Math.addExact(count, weight);
        }

        @Override
        public Long result(Long count) {
            return count;
        }
    }

    /** The count, then the low and the high half of a total of 128 bits. */
    private record LongSum<N extends Number>() implements Aggregate.Fold<N, long[], Long> {
        @Override
        public long[] empty() {
            return new long[3];
        }

        @Override
        public long[] add(long[] sum, N value, long weight) {
            if (!(value instanceof Long
                    || value instanceof Integer
                    || value instanceof Short
                    || value instanceof Byte)) {
                throw new IllegalArgumentException("sumLong() was given the "
                        + value.getClass().getSimpleName() + " " + value + "; use sumDecimal() or sumDouble()");
            }
            long low = sum[1] + value.longValue() * weight;
            sum[0] += weight;
            sum[2] += Math.multiplyHigh(value.longValue(), weight) + (Long.compareUnsigned(low, sum[1]) < 0 ? 1 : 0);
            sum[1] = low;
            return sum;
        }

        @Override
        public @Nullable Long result(long[] sum) {
            if (sum[2] != sum[1] >> 63) {
                throw new ArithmeticException("A sum does not fit in a long; use sumDecimal()");
            }
            return sum[0] == 0 ? null : sum[1];
        }
    }

    private record ExactSum<N extends Number, R>(Finish<R> finish)
            implements Aggregate.Fold<N, Tuple2<BigDecimal, Map<Integer, Long>>, R> {
        @Override
        public Tuple2<BigDecimal, Map<Integer, Long>> empty() {
            return Tuple2.of(BigDecimal.ZERO, new HashMap<>());
        }

        @Override
        public Tuple2<BigDecimal, Map<Integer, Long>> add(
                Tuple2<BigDecimal, Map<Integer, Long>> sum, N value, long weight) {
            int kind = 0;
            BigDecimal amount = BigDecimal.ZERO;
            if (value instanceof BigDecimal decimal) {
                kind = decimal.scale();
                amount = decimal;
            } else if (value instanceof BigInteger integer) {
                amount = new BigDecimal(integer);
            } else if (!(value instanceof Double || value instanceof Float)) {
                amount = BigDecimal.valueOf(value.longValue());
            } else if (Double.isFinite(value.doubleValue())) {
                amount = new BigDecimal(value.doubleValue());
            } else if (Double.isNaN(value.doubleValue())) {
                kind = NOT_A_NUMBER;
            } else {
                kind = value.doubleValue() > 0 ? PLUS_INFINITY : MINUS_INFINITY;
            }
            sum.f0 = sum.f0.add(weight == 1 ? amount : amount.multiply(BigDecimal.valueOf(weight)));
            sum.f1.merge(kind, weight, (held, more) -> held + more == 0 ? null : held + more);
            return sum;
        }

        @Override
        public @Nullable R result(Tuple2<BigDecimal, Map<Integer, Long>> sum) {
            return sum.f1.isEmpty() ? null : finish.apply(sum.f0, sum.f1);
        }
    }
}

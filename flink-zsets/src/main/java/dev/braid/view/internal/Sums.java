package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.table.spi.ExactSums;
import dev.braid.view.Aggregate;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * Counts, sums and averages. They are exact, so a retraction leaves no trace, not even of a double, and only a result
 * can overflow.
 */
public final class Sums {
    static final String COUNT = "count";

    private Sums() {}

    /** A sum does not fit in a long. The operator, which knows the group, says so. */
    static final class Overflow extends ArithmeticException {
        private static final long serialVersionUID = 1L;
    }

    public static <T> Accumulation<T, ?, Long> count() {
        return new Accumulations.Folded<>(COUNT, new Count<>(), Types.LONG);
    }

    public static <N extends Number> Accumulation<N, ?, Long> ofLongs() {
        return whole(total -> {
            if (total instanceof Long fitting) {
                return fitting;
            }
            throw new Overflow();
        });
    }

    /** It stores what {@link #ofLongs} does, so either restores the other. */
    public static <N extends Number> Accumulation<N, ?, Number> ofWholes() {
        return whole(total -> total);
    }

    private static <N extends Number, R> Accumulation<N, ?, R> whole(Narrowing<R> narrowing) {
        return new Accumulations.Folded<>(
                "long sum", new LongSum<>(narrowing), PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO);
    }

    /** The sum has the greatest scale among the values that are there now. */
    public static Accumulation<BigDecimal, ?, BigDecimal> ofDecimals() {
        return exact("decimal sum", ExactSums::total);
    }

    public static <N extends Number> Accumulation<N, ?, Double> ofDoubles() {
        return exact("double sum", sums -> asDouble(ExactSums.total(sums), sums));
    }

    public static <N extends Number> Accumulation<N, ?, Double> average() {
        return exact(
                "average", sums -> asDouble(ExactSums.total(sums).divide(count(sums), MathContext.DECIMAL128), sums));
    }

    public static Accumulation<BigDecimal, ?, BigDecimal> average(int scale) {
        return exact("decimal average", sums -> ExactSums.total(sums).divide(count(sums), scale, RoundingMode.HALF_UP));
    }

    private static <N extends Number, R> Accumulation<N, ?, R> exact(String kind, Finish<R> finish) {
        return new Accumulations.Folded<>(kind, new ExactSum<>(finish), ExactSums.TYPE);
    }

    private static BigDecimal count(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        return BigDecimal.valueOf(ExactSums.count(sums));
    }

    private static double asDouble(BigDecimal ofFinite, Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        double rest = ExactSums.notFinite(sums);
        return rest == 0 ? ofFinite.doubleValue() : rest;
    }

    private interface Narrowing<R> extends Serializable {
        R apply(Number total);
    }

    private interface Finish<R> extends Serializable {
        R apply(Map<Integer, Tuple2<Long, BigDecimal>> sums);
    }

    private record Count<T>() implements Aggregate.MergingFold<T, Long, Long> {
        @Override
        public Long empty() {
            return 0L;
        }

        @Override
        public Long add(Long count, T row, long weight) {
            return Math.addExact(count, weight);
        }

        @Override
        public Long merge(Long count, Long other) {
            return Math.addExact(count, other);
        }

        @Override
        public Long result(Long count) {
            return count;
        }
    }

    /** The count, then the low and the high half of a total of 128 bits. */
    private record LongSum<N extends Number, R>(Narrowing<R> narrowing) implements Aggregate.MergingFold<N, long[], R> {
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
                throw new JobStoppedException("sumLong() was given the "
                        + value.getClass().getSimpleName() + " " + value + "; use sumDecimal() or sumDouble()");
            }
            long low = sum[1] + value.longValue() * weight;
            sum[0] += weight;
            sum[2] += Math.multiplyHigh(value.longValue(), weight) + (Long.compareUnsigned(low, sum[1]) < 0 ? 1 : 0);
            sum[1] = low;
            return sum;
        }

        @Override
        public long[] merge(long[] sum, long[] other) {
            long low = sum[1] + other[1];
            sum[0] += other[0];
            sum[2] += other[2] + (Long.compareUnsigned(low, sum[1]) < 0 ? 1 : 0);
            sum[1] = low;
            return sum;
        }

        @Override
        public @Nullable R result(long[] sum) {
            if (sum[2] != sum[1] >> 63) {
                byte[] total = ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(sum[2])
                        .putLong(sum[1])
                        .array();
                return narrowing.apply(new BigDecimal(new BigInteger(total)));
            }
            return sum[0] == 0 ? null : narrowing.apply(sum[1]);
        }
    }

    private record ExactSum<N extends Number, R>(Finish<R> finish)
            implements Aggregate.MergingFold<N, Map<Integer, Tuple2<Long, BigDecimal>>, R> {
        @Override
        public Map<Integer, Tuple2<Long, BigDecimal>> empty() {
            return new HashMap<>();
        }

        @Override
        public Map<Integer, Tuple2<Long, BigDecimal>> add(
                Map<Integer, Tuple2<Long, BigDecimal>> sums, N value, long weight) {
            return ExactSums.add(sums, value, weight);
        }

        @Override
        public Map<Integer, Tuple2<Long, BigDecimal>> merge(
                Map<Integer, Tuple2<Long, BigDecimal>> sums, Map<Integer, Tuple2<Long, BigDecimal>> others) {
            others.forEach((kind, other) -> sums.merge(kind, other, (a, b) -> Tuple2.of(a.f0 + b.f0, a.f1.add(b.f1))));
            return sums;
        }

        @Override
        public @Nullable R result(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
            return ExactSums.count(sums) == 0 ? null : finish.apply(sums);
        }
    }
}

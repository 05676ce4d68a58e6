package dev.braid.table.spi;

import dev.braid.common.JobStoppedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;

/**
 * The accumulator of an exact sum, so that taking a value back leaves no trace of it, not even for doubles. It maps
 * each kind of value to a count and a total. Decimals are summed apart by scale, so the result has the scale of the
 * values that are there now.
 */
public final class ExactSums {
    public static final TypeInformation<Map<Integer, Tuple2<Long, BigDecimal>>> TYPE =
            Types.MAP(Types.INT, Types.TUPLE(Types.LONG, Types.BIG_DEC));

    private static final int NOT_A_NUMBER = Integer.MIN_VALUE;
    private static final int PLUS_INFINITY = Integer.MIN_VALUE + 1;
    private static final int MINUS_INFINITY = Integer.MIN_VALUE + 2;

    private ExactSums() {}

    /** Changes the accumulator and returns it. A negative weight takes copies back. */
    public static Map<Integer, Tuple2<Long, BigDecimal>> add(
            Map<Integer, Tuple2<Long, BigDecimal>> sums, Number value, long weight) {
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
        if (weight > 0 && !Decimals.fits(amount)) {
            throw new JobStoppedException("A sum or an average cannot take "
                    + JobStoppedException.quote(Decimals.describe(amount))
                    + ": " + Decimals.LIMIT + ". Replace such values in the function that selects them, and restore"
                    + " the last checkpoint");
        }
        sums.merge(kind, Tuple2.of(weight, amount.multiply(BigDecimal.valueOf(weight))), (held, more) -> {
            Tuple2<Long, BigDecimal> sum = Tuple2.of(Math.addExact(held.f0, more.f0), held.f1.add(more.f1));
            return sum.f0 == 0 && sum.f1.signum() == 0 ? null : sum;
        });
        return sums;
    }

    public static long count(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        long count = 0;
        for (Tuple2<Long, BigDecimal> sum : sums.values()) {
            count += sum.f0;
        }
        return count;
    }

    /** Of the finite values. */
    public static BigDecimal total(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        BigDecimal total = BigDecimal.ZERO;
        for (Tuple2<Long, BigDecimal> sum : sums.values()) {
            total = total.add(sum.f1);
        }
        return total;
    }

    /** The sum of the values that are not finite: zero if there are none. */
    public static double notFinite(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        return (sums.containsKey(NOT_A_NUMBER) ? Double.NaN : 0)
                + (sums.containsKey(PLUS_INFINITY) ? Double.POSITIVE_INFINITY : 0)
                + (sums.containsKey(MINUS_INFINITY) ? Double.NEGATIVE_INFINITY : 0);
    }
}

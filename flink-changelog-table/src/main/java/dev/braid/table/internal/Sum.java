package dev.braid.table.internal;

import dev.braid.table.Aggregator;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;

/**
 * An exact sum, so that taking a value back leaves no trace of it, not even for doubles. Decimals are summed apart by
 * scale, each with its count, so the result has the scale of the values that are there now.
 */
record Sum<N extends Number>(Class<N> type) implements Aggregator<N, Map<Integer, Tuple2<Long, BigDecimal>>, N> {
    static final TypeInformation<Map<Integer, Tuple2<Long, BigDecimal>>> ACCUMULATOR =
            Types.MAP(Types.INT, Types.TUPLE(Types.LONG, Types.BIG_DEC));

    Sum {
        if (!List.of(Long.class, Integer.class, Double.class, BigDecimal.class).contains(type)) {
            throw new IllegalArgumentException(
                    "sum() cannot add values of " + type.getName() + "; select a Long, Integer, Double or BigDecimal");
        }
    }

    @Override
    public Map<Integer, Tuple2<Long, BigDecimal>> create() {
        return new HashMap<>();
    }

    @Override
    public Map<Integer, Tuple2<Long, BigDecimal>> add(Map<Integer, Tuple2<Long, BigDecimal>> sums, N value) {
        return change(sums, 1, exact(value));
    }

    @Override
    public Map<Integer, Tuple2<Long, BigDecimal>> retract(Map<Integer, Tuple2<Long, BigDecimal>> sums, N value) {
        return change(sums, -1, exact(value).negate());
    }

    @Override
    public N result(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        BigDecimal total = sums.values().stream().map(sum -> sum.f1).reduce(BigDecimal.ZERO, BigDecimal::add);
        try {
            if (type == Long.class) {
                return type.cast(total.longValueExact());
            }
            if (type == Integer.class) {
                return type.cast(total.intValueExact());
            }
        } catch (ArithmeticException overflow) {
            throw new ArithmeticException(
                    "The sum " + total + " does not fit in " + type.getSimpleName() + "; select a wider type");
        }
        return type == Double.class ? type.cast(total.doubleValue()) : type.cast(total);
    }

    private Map<Integer, Tuple2<Long, BigDecimal>> change(
            Map<Integer, Tuple2<Long, BigDecimal>> sums, long count, BigDecimal amount) {
        sums.merge(
                type == BigDecimal.class ? amount.scale() : 0,
                Tuple2.of(count, amount),
                (sum, more) -> sum.f0 + more.f0 == 0 ? null : Tuple2.of(sum.f0 + more.f0, sum.f1.add(more.f1)));
        return sums;
    }

    private static BigDecimal exact(Number value) {
        if (value instanceof Double real) {
            if (!Double.isFinite(real)) {
                throw new ArithmeticException("sum() cannot take " + real + " back once it is added; filter it out");
            }
            return new BigDecimal(real);
        }
        return value instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(value.longValue());
    }
}

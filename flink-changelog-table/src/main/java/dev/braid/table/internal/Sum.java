package dev.braid.table.internal;

import dev.braid.table.Aggregator;
import dev.braid.table.spi.ExactSums;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;

/** An exact sum of finite numbers, in the type of the numbers. */
record Sum<N extends Number>(Class<N> type) implements Aggregator<N, Map<Integer, Tuple2<Long, BigDecimal>>, N> {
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
        if (value instanceof Double real && !Double.isFinite(real)) {
            throw new ArithmeticException("sum() was given " + real + "; filter it out");
        }
        return ExactSums.add(sums, value, 1);
    }

    @Override
    public Map<Integer, Tuple2<Long, BigDecimal>> retract(Map<Integer, Tuple2<Long, BigDecimal>> sums, N value) {
        return ExactSums.add(sums, value, -1);
    }

    @Override
    public N result(Map<Integer, Tuple2<Long, BigDecimal>> sums) {
        BigDecimal total = ExactSums.total(sums);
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
}

package dev.braid.view.sql.internal.run;

import dev.braid.view.Aggregate;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.plan.model.Op;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Variances, covariances and correlation, from exact sums of the values and of their products. So a retraction leaves
 * no rounding behind, and values that are large and close do not cancel each other's digits.
 */
record MomentsFold(Op.Call call) implements Aggregate.MergingFold<SqlRow, BigDecimal[], Double> {
    // The places of the sums.
    private static final int COUNT = 0;
    private static final int NOT_FINITE = 1;
    private static final int X = 2;
    private static final int Y = 3;
    private static final int XY = 4;
    private static final int XX = 5;
    private static final int YY = 6;

    private static final MathContext DIGITS = MathContext.DECIMAL128;

    @Override
    public BigDecimal[] empty() {
        BigDecimal[] sums = new BigDecimal[call.arguments().size() == 1 ? XY + 1 : YY + 1];
        Arrays.fill(sums, BigDecimal.ZERO);
        return sums;
    }

    @Override
    public BigDecimal[] add(BigDecimal[] sums, SqlRow row, long weight) {
        if (row.get(call.arguments().get(0)) instanceof Number first
                && row.get(call.arguments().get(call.arguments().size() - 1)) instanceof Number second) {
            boolean finite = Double.isFinite(first.doubleValue()) && Double.isFinite(second.doubleValue());
            BigDecimal x = finite ? Values.decimal(first) : BigDecimal.ZERO;
            BigDecimal y = finite ? Values.decimal(second) : BigDecimal.ZERO;
            BigDecimal[] terms = {
                BigDecimal.ONE,
                finite ? BigDecimal.ZERO : BigDecimal.ONE,
                x,
                y,
                x.multiply(y),
                x.multiply(x),
                y.multiply(y)
            };
            Arrays.setAll(sums, i -> sums[i].add(terms[i].multiply(BigDecimal.valueOf(weight))));
        }
        return sums;
    }

    @Override
    public BigDecimal[] merge(BigDecimal[] sums, BigDecimal[] others) {
        Arrays.setAll(sums, i -> sums[i].add(others[i]));
        return sums;
    }

    @Override
    public @Nullable Double result(BigDecimal[] sums) {
        Op.Function function = call.function();
        boolean population = function == Op.Function.VAR_POP
                || function == Op.Function.STDDEV_POP
                || function == Op.Function.COVAR_POP;
        BigDecimal count = sums[COUNT];
        BigDecimal divisor = count.multiply(population ? count : count.subtract(BigDecimal.ONE));
        if (divisor.signum() == 0) {
            return undefined();
        } else if (sums[NOT_FINITE].signum() != 0) {
            return Double.NaN;
        }
        BigDecimal spread = spread(sums, XY, X, Y);
        return switch (function) {
            case CORR, CORRELATION -> {
                BigDecimal spreads = spread(sums, XX, X, X).multiply(spread(sums, YY, Y, Y));
                yield spreads.signum() == 0
                        ? undefined()
                        : (Double) spread.divide(spreads.sqrt(DIGITS), DIGITS).doubleValue();
            }
            case STDDEV_POP, STDDEV_SAMP, STDDEV_SAMPLE ->
                Math.sqrt(spread.divide(divisor, DIGITS).doubleValue());
            default -> spread.divide(divisor, DIGITS).doubleValue();
        };
    }

    /** The standard's functions give null for too few values, and ksqlDB's own a number. */
    private @Nullable Double undefined() {
        return switch (call.function()) {
            case STDDEV_SAMPLE -> 0.0;
            case CORRELATION -> Double.NaN;
            default -> null;
        };
    }

    /** The count squared, times the covariance. */
    private static BigDecimal spread(BigDecimal[] sums, int products, int first, int second) {
        return sums[COUNT].multiply(sums[products]).subtract(sums[first].multiply(sums[second]));
    }
}

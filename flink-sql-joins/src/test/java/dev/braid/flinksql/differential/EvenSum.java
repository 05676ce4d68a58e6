package dev.braid.flinksql.differential;

import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;

/** A user's function that fails unless it has been opened. */
public final class EvenSum extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient int divisor;

    @Override
    public void open(FunctionContext context) {
        divisor = 2;
    }

    public Boolean eval(Integer left, Integer right) {
        return left == null || right == null ? null : (left + right) % divisor == 0;
    }
}

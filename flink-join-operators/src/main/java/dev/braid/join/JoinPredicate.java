package dev.braid.join;

import org.apache.flink.api.common.functions.Function;

/** A further condition for a match, as in SQL's {@code ON}: a row that fails it with every partner is unmatched. */
@FunctionalInterface
public interface JoinPredicate<L, R> extends Function {
    boolean test(L left, R right) throws Exception;
}

package dev.braid.flinksql.differential;

import java.util.Random;
import java.util.function.BiPredicate;

/** A residual condition, in SQL and in Java. Each reads both sides, so the planner leaves it in the join. */
enum OtherCondition {
    NONE("TRUE", (left, right) -> true),
    AT_MOST("lv <= rv", (left, right) -> left != null && right != null && left <= right),
    FUNCTION("EVEN_SUM(lv, rv)", (left, right) -> left != null && right != null && (left + right) % 2 == 0),
    /** What {@code lv NOT IN (SELECT rv …)} asks of a pair. */
    MAY_EQUAL(
            "(lv = rv OR lv IS NULL OR rv IS NULL)",
            (left, right) -> left == null || right == null || left.equals(right));

    final String sql;
    private final BiPredicate<Integer, Integer> test;

    OtherCondition(String sql, BiPredicate<Integer, Integer> test) {
        this.sql = sql;
        this.test = test;
    }

    /** Half of the joins have none. */
    static OtherCondition any(Random random) {
        return Seeds.pick(random, NONE, NONE, AT_MOST, FUNCTION);
    }

    boolean holds(SqlChange left, SqlChange right) {
        return test.test((Integer) left.get(0, "v"), (Integer) right.get(1, "v"));
    }
}

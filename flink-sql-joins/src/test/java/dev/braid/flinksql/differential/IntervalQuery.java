package dev.braid.flinksql.differential;

import dev.braid.join.JoinType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** An interval join whose right rows lie from {@code lower} to {@code upper} milliseconds after their left ones. */
record IntervalQuery(JoinType type, KeyCondition key, OtherCondition other, long lower, long upper, boolean byClock) {
    /** How often Braid frees rows by processing time. A clock that moves by multiples finds both engines alike. */
    static final int TICK = 50;

    static IntervalQuery generate(int number, Random random) {
        boolean byClock = number % 5 == 3;
        long lower = Seeds.pick(random, -14, -9, -5, -1, 0, 0, 3);
        long upper = lower + Seeds.pick(random, 0, 1, 5, 9, 14, 20);
        return new IntervalQuery(
                List.of(JoinType.FULL, JoinType.LEFT, JoinType.INNER, JoinType.RIGHT)
                        .get(number % 4),
                KeyCondition.values()[(number + number / 12) % KeyCondition.values().length],
                OtherCondition.any(random),
                byClock ? lower * TICK : lower,
                byClock ? upper * TICK : upper,
                byClock);
    }

    /** How long after a row of this side its last partner may be. */
    long reach(int side) {
        return side == 0 ? upper : -lower;
    }

    boolean isOuter(int side) {
        return side == 0 ? type.emitsUnmatchedLeft() : type.emitsUnmatchedRight();
    }

    PlannedQuery plan() {
        String time = byClock ? "p" : "t";
        String sql = "SELECT %s, %s FROM lefts %s JOIN rights ON %s AND %s AND r%s >= l%s AND r%s <= l%s"
                .formatted(
                        PlannedQuery.columns(0),
                        PlannedQuery.columns(1),
                        type,
                        key.sql(),
                        other.sql,
                        time,
                        time + offset(lower),
                        time,
                        time + offset(upper));
        return PlannedQuery.of("IntervalJoin", sql, Map.of());
    }

    private static String offset(long millis) {
        return (millis < 0 ? " - " : " + ") + "INTERVAL '" + BigDecimal.valueOf(Math.abs(millis), 3) + "' SECOND";
    }
}

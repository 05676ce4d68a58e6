package dev.braid.flinksql.differential;

import dev.braid.join.JoinType;
import java.util.List;
import java.util.Random;

/** An event-time temporal join. A TTL of zero is none. */
record TemporalQuery(JoinType type, KeyCondition key, OtherCondition other, long ttl) {
    static TemporalQuery generate(int number, Random random) {
        return new TemporalQuery(
                number % 2 == 0 ? JoinType.LEFT : JoinType.INNER,
                List.of(KeyCondition.NUMBER, KeyCondition.TWO_COLUMNS, KeyCondition.TEXT)
                        .get(number % 3),
                OtherCondition.any(random),
                (number + number / 2) % 2 == 0 ? 0 : 20 + random.nextInt(60));
    }

    TemporalQuery withTtl(long millis) {
        return new TemporalQuery(type, key, other, millis);
    }

    PlannedQuery plan() {
        String sql = "SELECT %s, %s FROM lefts %s JOIN by_%s FOR SYSTEM_TIME AS OF lefts.lt ON %s AND %s"
                .formatted(
                        PlannedQuery.columns(0),
                        PlannedQuery.columns(1),
                        type,
                        String.join("_", key.columns),
                        key.sql(),
                        other.sql);
        return PlannedQuery.of("TemporalJoin", sql, PlannedQuery.settings(ttl, 0));
    }
}

package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.JoinType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;

/**
 * A regular join.
 *
 * @param ttls each side's TTL, or zero. Two that differ are given by a hint, and equal ones by the setting
 * @param batchSize zero for no mini-batch
 */
record RegularQuery(
        JoinType type, KeyCondition key, OtherCondition other, List<Unique> unique, List<Long> ttls, int batchSize) {
    static final List<Long> NO_TTL = List.of(0L, 0L);

    private static final List<JoinType> TYPES =
            List.of(JoinType.FULL, JoinType.LEFT, JoinType.ANTI, JoinType.INNER, JoinType.RIGHT, JoinType.SEMI);

    /** What tells a side's rows apart. */
    enum Unique {
        NOTHING,
        BIGINT,
        INT,
        TEXT,
        JOIN_KEY_AND_ID,
        JOIN_KEY
    }

    /** Goes round the types, and round plain, TTL, mini-batch, upsert and TTL-by-hint joins. */
    static RegularQuery generate(int number, Random random) {
        JoinType type = TYPES.get(number % TYPES.size());
        int variant = number % 5;
        KeyCondition key = Seeds.pick(random, KeyCondition.values());
        if (key == KeyCondition.NO_KEY
                || (!type.emitsPairs() && key != KeyCondition.TEXT && key != KeyCondition.TWO_COLUMNS)) {
            key = KeyCondition.NUMBER;
        }
        List<Unique> unique = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            boolean isKeyless = variant != 3 && random.nextInt(3) == 0;
            unique.add(isKeyless ? Unique.NOTHING : Unique.values()[1 + random.nextInt(Unique.values().length - 1)]);
        }
        if (!type.emitsPairs() && unique.get(1) != Unique.NOTHING) {
            // A subquery keeps no other unique key.
            unique.set(1, Unique.JOIN_KEY);
        }
        long ttl = 60 + random.nextInt(100);
        List<Long> ttls = switch (variant) {
            case 1 -> List.of(ttl, ttl);
            case 4 ->
                type.emitsPairs()
                        ? Seeds.pick(random, List.of(ttl, 0L), List.of(0L, ttl), List.of(ttl, 2 * ttl))
                        : NO_TTL;
            default -> NO_TTL;
        };
        boolean batches = type.emitsPairs() && (variant == 2 || (variant == 3 && random.nextBoolean()));
        return new RegularQuery(
                type, key, OtherCondition.any(random), unique, ttls, batches ? Seeds.pick(random, 3, 50) : 0);
    }

    RegularQuery withTtl(long millis) {
        return new RegularQuery(type, key, other, unique, List.of(millis, millis), batchSize);
    }

    /** Empty if the side has none. */
    List<String> uniqueKey(int side) {
        return switch (unique.get(side)) {
            case NOTHING -> List.of();
            case BIGINT -> List.of("id");
            case INT -> List.of("w");
            case TEXT -> List.of("name");
            case JOIN_KEY_AND_ID ->
                Stream.concat(key.columns.stream(), Stream.of("id")).toList();
            case JOIN_KEY -> key.columns;
        };
    }

    boolean takesUpserts() {
        return !unique.contains(Unique.NOTHING) && ttls.equals(NO_TTL);
    }

    PlannedQuery plan() {
        boolean isHinted = !ttls.get(0).equals(ttls.get(1));
        String hint =
                isHinted ? "/*+ STATE_TTL('l' = '%dms', 'r' = '%dms') */".formatted(ttls.get(0), ttls.get(1)) : "";
        String condition = key.sql() + " AND " + other.sql;
        String from = "FROM " + input(0) + " l ";
        String sql;
        if (type.emitsPairs()) {
            sql = "SELECT %s * %s %s JOIN %s r ON %s".formatted(hint, from, type, input(1), condition);
        } else if (other == OtherCondition.MAY_EQUAL) {
            sql = "SELECT * %s WHERE lv NOT IN (SELECT rv FROM %s r WHERE %s)".formatted(from, input(1), key.sql());
        } else {
            sql = "SELECT * %s WHERE %s EXISTS (SELECT 1 FROM %s r WHERE %s)"
                    .formatted(from, type == JoinType.ANTI ? "NOT" : "", input(1), condition);
        }
        PlannedQuery planned =
                PlannedQuery.of("Join", sql, PlannedQuery.settings(isHinted ? 0 : ttls.get(0), batchSize));
        assertThat(planned.stock().description()).contains("leftInputSpec=[" + spec(0), "rightInputSpec=[" + spec(1));
        assertThat(planned.stock().description().contains("miniBatch=[true]")).isEqualTo(batchSize > 0);
        return planned;
    }

    /** A side's unique key comes from grouping, as it may then be null. */
    private String input(int side) {
        List<String> grouped = uniqueKey(side).stream()
                .map(name -> SqlChange.column(side, name))
                .toList();
        String columns = Stream.of(PlannedQuery.columns(side).split(", "))
                .map(name -> grouped.isEmpty() || grouped.contains(name) ? name : "MAX(" + name + ") AS " + name)
                .collect(Collectors.joining(", "));
        String grouping = grouped.isEmpty() ? "" : " GROUP BY " + String.join(", ", grouped);
        return "(SELECT " + columns + " FROM " + (side == 0 ? "lefts" : "rights") + grouping + ")";
    }

    private String spec(int side) {
        return switch (unique.get(side)) {
            case NOTHING -> "NoUniqueKey";
            case JOIN_KEY -> "JoinKeyContainsUniqueKey";
            default -> "HasUniqueKey";
        };
    }

    /** The whole result, by a nested loop. */
    List<SqlChange> recompute(List<SqlChange> lefts, List<SqlChange> rights, List<String> columns) {
        List<SqlChange> results = new ArrayList<>();
        boolean[] rightIsMatched = new boolean[rights.size()];
        for (SqlChange left : lefts) {
            boolean isMatched = false;
            for (int at = 0; at < rights.size(); at++) {
                if (key.holds(left, rights.get(at)) && other.holds(left, rights.get(at))) {
                    isMatched = true;
                    rightIsMatched[at] = true;
                    if (type.emitsPairs()) {
                        results.add(result(left, rights.get(at), columns));
                    }
                }
            }
            if (isMatched ? type == JoinType.SEMI : type.emitsUnmatchedLeft()) {
                results.add(result(left, SqlChange.insert(), columns));
            }
        }
        for (int at = 0; at < rights.size(); at++) {
            if (!rightIsMatched[at] && type.emitsUnmatchedRight()) {
                results.add(result(SqlChange.insert(), rights.get(at), columns));
            }
        }
        return results;
    }

    private static SqlChange result(SqlChange left, SqlChange right, List<String> columns) {
        Map<String, Object> fields = new HashMap<>();
        columns.forEach(name ->
                fields.put(name, (name.startsWith("l") ? left : right).fields().get(name)));
        return new SqlChange(RowKind.INSERT, fields);
    }
}

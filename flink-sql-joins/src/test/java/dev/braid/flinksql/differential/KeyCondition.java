package dev.braid.flinksql.differential;

import java.util.List;

/** The part of a join's condition that Flink makes its key. */
enum KeyCondition {
    NUMBER(List.of("k"), List.of()),
    TEXT(List.of("s"), List.of()),
    TWO_COLUMNS(List.of("k", "s"), List.of()),
    NULL_SAFE(List.of("k"), List.of("k")),
    HALF_NULL_SAFE(List.of("k", "s"), List.of("s")),
    NO_KEY(List.of(), List.of());

    final List<String> columns;
    private final List<String> nullSafe;

    KeyCondition(List<String> columns, List<String> nullSafe) {
        this.columns = columns;
        this.nullSafe = nullSafe;
    }

    String sql() {
        return columns.stream()
                .map(name -> "l" + name + (nullSafe.contains(name) ? " IS NOT DISTINCT FROM r" : " = r") + name)
                .reduce((first, second) -> first + " AND " + second)
                .orElse("TRUE");
    }

    List<Object> of(int side, SqlChange row) {
        return row.get(side, columns);
    }

    boolean matchesNothing(int side, SqlChange row) {
        return columns.stream().anyMatch(name -> row.get(side, name) == null && !nullSafe.contains(name));
    }

    boolean holds(SqlChange left, SqlChange right) {
        return !matchesNothing(0, left) && of(0, left).equals(of(1, right));
    }
}

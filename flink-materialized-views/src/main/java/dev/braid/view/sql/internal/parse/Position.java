package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.SqlException;

/** A place in a script. Both numbers count from 1. */
public record Position(int line, int column) implements Comparable<Position> {
    public SqlException refuse(String reason) {
        return new SqlException(line, column, reason, null);
    }

    public SqlException refuse(String reason, Throwable cause) {
        return new SqlException(line, column, reason, cause);
    }

    @Override
    public int compareTo(Position that) {
        return line != that.line ? Integer.compare(line, that.line) : Integer.compare(column, that.column);
    }

    @Override
    public String toString() {
        return "line " + line + ", column " + column;
    }
}

package dev.braid.view.sql;

import org.jspecify.annotations.Nullable;

/** A script is wrong, or asks for something that Braid cannot do. It is thrown before any job starts. */
public final class SqlException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final int line;
    private final int column;
    private final String reason;

    public SqlException(int line, int column, String reason, @Nullable Throwable cause) {
        super("line " + line + ", column " + column + ": " + reason, cause);
        this.line = line;
        this.column = column;
        this.reason = reason;
    }

    /** Counted from 1. */
    public int line() {
        return line;
    }

    /** Counted from 1, in UTF-16 units. A tab is one. */
    public int column() {
        return column;
    }

    /** The message without its position. */
    public String reason() {
        return reason;
    }
}

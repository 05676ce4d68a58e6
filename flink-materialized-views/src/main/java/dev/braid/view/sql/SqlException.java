package dev.braid.view.sql;

import org.jspecify.annotations.Nullable;

/**
 * Says that a script is wrong, or asks for something that Braid cannot do, and where in its text. It is thrown while
 * the script is planned or added to a job, and so before the job starts. Its message reads {@code line 3, column 8:
 * reason}.
 */
public final class SqlException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** The line, counted from 1. */
    private final int line;

    /** The column, counted from 1. */
    private final int column;

    /** The message without its place. */
    private final String reason;

    /**
     * Makes a refusal of a place in a script.
     *
     * @param line the line, counted from 1
     * @param column the column, counted from 1
     * @param reason what is wrong and how to mend it, without the place
     * @param cause the failure that led to it, or null
     */
    public SqlException(int line, int column, String reason, @Nullable Throwable cause) {
        super("line " + line + ", column " + column + ": " + reason, cause);
        this.line = line;
        this.column = column;
        this.reason = reason;
    }

    /** {@return the line of the script that is refused, counted from 1} */
    public int line() {
        return line;
    }

    /** {@return the column in that line of the script, counted from 1 in UTF-16 units} A tab counts as one. */
    public int column() {
        return column;
    }

    /** {@return what is wrong, which is the message without its line and column} */
    public String reason() {
        return reason;
    }
}

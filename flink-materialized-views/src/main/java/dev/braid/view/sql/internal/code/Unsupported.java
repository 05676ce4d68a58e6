package dev.braid.view.sql.internal.code;

import org.apache.calcite.sql.parser.SqlParserPos;

/** A query is refused. The planner turns this into a message with its place in the script. */
public final class Unsupported extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final SqlParserPos at;

    public Unsupported(String reason) {
        this(SqlParserPos.ZERO, reason);
    }

    public Unsupported(SqlParserPos at, String reason) {
        super(reason);
        this.at = at;
    }

    public Unsupported(SqlParserPos at, String reason, Throwable cause) {
        super(reason, cause);
        this.at = at;
    }

    /** Zero if only the query as a whole is known. */
    public SqlParserPos at() {
        return at;
    }
}

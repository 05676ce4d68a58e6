package dev.braid.view.sql.internal;

import java.io.Serializable;

/**
 * The type of a column. Precision and scale are zero unless it is a decimal. A time may state a precision too, which
 * tells only how Debezium counts it.
 */
public record ColumnType(Kind kind, int precision, int scale) implements Serializable {
    public static final int MAX_PRECISION = 76;
    public static final int MAX_SCALE = 38;

    public enum Kind {
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INTEGER,
        BIGINT,
        REAL,
        DOUBLE,
        DECIMAL,
        VARCHAR,
        BYTES,
        DATE,
        TIME,
        TIMESTAMP
    }

    public static ColumnType of(Kind kind) {
        return new ColumnType(kind, 0, 0);
    }

    /** As a database would declare it. */
    public String declared() {
        return kind == Kind.DECIMAL || precision == 0 ? toString() : kind + "(" + precision + ")";
    }

    @Override
    public String toString() {
        return kind == Kind.DECIMAL ? "DECIMAL(" + precision + ", " + scale + ")" : kind.name();
    }
}

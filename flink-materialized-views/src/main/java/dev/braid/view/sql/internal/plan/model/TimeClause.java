package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.TimeReader;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.With;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@code WITH} clause that takes event time from a column.
 *
 * @param column the column of event time, or -1
 * @param format how times are spelled, as a {@link TimeReader} takes it
 * @param disorder in milliseconds, or null for the default
 */
public record TimeClause(
        int column, String format, @Nullable Long disorder) {
    public static final List<String> PROPERTIES = List.of("TIMESTAMP", "TIMESTAMP_FORMAT", "DISORDER");

    static TimeClause of(With with, List<Column> columns, String owner) {
        int column = column(with, columns, owner);
        return new TimeClause(column, format(with, columns, column), with.span("DISORDER"));
    }

    /** The column that {@code TIMESTAMP} names, without its quotes. */
    static String columnName(With with) {
        return with.text("TIMESTAMP", "").replace("`", "").replace("\"", "");
    }

    private static int column(With with, List<Column> columns, String owner) {
        if (!with.has("TIMESTAMP")) {
            return -1;
        }
        String name = columnName(with);
        int column = Column.indexOf(columns, name);
        if (column < 0) {
            throw with.refuse("TIMESTAMP", name + " is not a column of " + owner);
        }
        return switch (columns.get(column).type().kind()) {
            case BIGINT, INTEGER, TIMESTAMP, DATE, VARCHAR -> column;
            default -> throw with.refuse("TIMESTAMP", name + " must be a TIMESTAMP, BIGINT or VARCHAR");
        };
    }

    private static String format(With with, List<Column> columns, int column) {
        if (!with.has("TIMESTAMP_FORMAT")) {
            ColumnType.Kind kind =
                    column < 0 ? null : columns.get(column).type().kind();
            return kind == ColumnType.Kind.BIGINT || kind == ColumnType.Kind.INTEGER ? TimeReader.LIKELY_MILLIS : "";
        } else if (column < 0 && columns.stream().noneMatch(each -> hasTimes(each.type()))) {
            throw with.refuse(
                    "TIMESTAMP_FORMAT", "TIMESTAMP_FORMAT needs a TIMESTAMP property, or a column of dates or times");
        }
        try {
            return new TimeReader(ZoneOffset.UTC, with.text("TIMESTAMP_FORMAT", "")).format();
        } catch (IllegalArgumentException e) {
            throw with.refuse("TIMESTAMP_FORMAT", String.valueOf(e.getMessage()));
        }
    }

    private static boolean hasTimes(ColumnType type) {
        return type.kind() == ColumnType.Kind.TIMESTAMP
                || type.kind() == ColumnType.Kind.DATE
                || type.members().stream().anyMatch(member -> hasTimes(member.type()));
    }
}

package dev.braid.connect;

import dev.braid.common.Wording;
import dev.braid.connect.spi.TimeReader;
import java.io.Serializable;
import java.time.ZoneId;

/**
 * Takes a row's event time from its contents, as in {@code order -> order.placedAt().toEpochMilli()}. Give it to the
 * {@code time(..)} of a Kafka input or a Debezium table.
 *
 * @param <T> the type of the rows
 */
@FunctionalInterface
public interface RowTime<T> extends Serializable {
    /**
     * Finds the event time of one row.
     *
     * @param row a row that has just been decoded
     * @return its time in epoch milliseconds
     * @throws Exception if the row has no usable time, which makes its record unreadable
     */
    long of(T row) throws Exception;

    /**
     * Reads the time from a column of JSON rows, in any spelling that a file's times may have, such as ISO-8601 or a
     * number since 1970. A row whose time is missing or could mean two times is unreadable.
     *
     * @param column the column's name, or a path such as {@code order.placed_at}
     * @param zone the zone of the times that name none
     * @param format a format that {@link dev.braid.connect.file.FileInput#timeFormat} takes, or empty to go by each
     *     value
     * @return the function that reads that column
     * @throws IllegalArgumentException if the format is neither a known name nor a valid pattern
     */
    static RowTime<JsonRecord> inColumn(String column, ZoneId zone, String format) {
        TimeReader reader = new TimeReader(zone, format).speaking(Wording.JOIN_COMMAND);
        return row -> reader.read(column, row.text(column));
    }
}

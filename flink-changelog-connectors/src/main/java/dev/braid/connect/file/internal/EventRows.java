package dev.braid.connect.file.internal;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.TimeReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one file, in order, with their event times. It reads ahead only to judge a row that may be an outlier.
 */
final class EventRows implements Closeable {
    private static final int MOST_ROWS_AHEAD = 4 * Outliers.NEIGHBOURS;
    private static final long MOST_CHARACTERS_AHEAD = 4 * 1024 * 1024;

    /**
     * @param time {@code Times.START} if it has none
     * @param problem why it is unreadable, if it is
     * @param lead how far it is ahead of its neighbours if it is an outlier, and otherwise zero
     */
    record Event(RowReader.Row row, long time, @Nullable String problem, long lead) {
        /** Its fields, or its text if it could not be split into fields. */
        Object whole() {
            return row instanceof RowReader.Parsed parsed ? parsed.record() : ((RowReader.Unreadable) row).text();
        }
    }

    private final RowReader rows;
    private final @Nullable String column;
    private final TimeReader times;
    private final @Nullable Outliers outliers;
    private final Deque<Event> ahead = new ArrayDeque<>();
    private final long[] recent = new long[Outliers.NEIGHBOURS];
    private long accepted;
    private long greatest = Times.START;
    private boolean ended;

    /** Without {@code outliers}, no row is one. */
    EventRows(TextFile file, @Nullable String column, TimeReader times, @Nullable Outliers outliers)
            throws IOException {
        this.rows = file.open();
        this.column = column;
        this.times = times;
        this.outliers = outliers;
    }

    /** Null at the end. */
    @Nullable
    Event next() throws IOException {
        Event event = ahead.isEmpty() ? read() : ahead.remove();
        if (event == null || event.problem() != null || outliers == null) {
            return event;
        }
        if (Times.minus(event.time(), greatest) > outliers.leastLead()) {
            long[] before = Arrays.copyOf(recent, (int) Math.min(accepted, recent.length));
            long lead = outliers.lead(event.time(), greatest, before, following());
            if (lead > 0) {
                return new Event(event.row(), event.time(), null, lead);
            }
        }
        recent[(int) (accepted++ % recent.length)] = event.time();
        greatest = Math.max(greatest, event.time());
        return event;
    }

    /** The times of the next rows that have one: fewer at the end of the file, or if the rows are very large. */
    private long[] following() throws IOException {
        long timed = ahead.stream().filter(event -> event.problem() == null).count();
        long characters = ahead.stream().mapToLong(EventRows::length).sum();
        while (timed < Outliers.NEIGHBOURS && ahead.size() < MOST_ROWS_AHEAD && characters < MOST_CHARACTERS_AHEAD) {
            Event event = read();
            if (event == null) {
                break;
            }
            ahead.add(event);
            timed += event.problem() == null ? 1 : 0;
            characters += length(event);
        }
        return ahead.stream()
                .filter(event -> event.problem() == null)
                .mapToLong(Event::time)
                .toArray();
    }

    private static long length(Event event) {
        return event.whole().toString().length();
    }

    private @Nullable Event read() throws IOException {
        RowReader.Row row = ended ? null : rows.next();
        if (row == null) {
            ended = true;
            return null;
        }
        if (row instanceof RowReader.Unreadable unreadable) {
            return new Event(row, Times.START, unreadable.reason(), 0);
        }
        try {
            long time = column == null
                    ? Times.START
                    : times.read(column, ((RowReader.Parsed) row).record().text(column));
            return new Event(row, time, null, 0);
        } catch (InputException e) {
            return new Event(row, Times.START, String.valueOf(e.getMessage()), 0);
        }
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}

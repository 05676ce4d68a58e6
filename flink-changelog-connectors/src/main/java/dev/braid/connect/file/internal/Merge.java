package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.Reading.Verdict;
import dev.braid.ttl.internal.Times;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads several files as one stream, always from the file that is furthest behind in event time.
 *
 * <p>So no file runs ahead of another by more than a row and its own disorder, and none waits. Flink's watermark
 * alignment would pause a reader for a round trip to the JobManager after every stretch of event time, and a file may
 * hold years of those. A file is opened only when time reaches it.
 */
public final class Merge implements Closeable {
    private final PriorityQueue<Cursor> cursors = new PriorityQueue<>(Comparator.<Cursor>comparingLong(c -> c.floor)
            .thenComparingInt(c -> c.input)
            .thenComparingInt(c -> c.index));

    public Merge(List<Plan> plans) {
        for (int input = 0; input < plans.size(); input++) {
            for (int part = 0; part < plans.get(input).parts().size(); part++) {
                cursors.add(new Cursor(plans.get(input), input, part));
            }
        }
    }

    /** Null at the end. */
    public @Nullable Reading next() {
        while (!cursors.isEmpty()) {
            Cursor cursor = cursors.element();
            Rows.Row row = cursor.read();
            cursors.remove();
            if (row != null) {
                try {
                    return cursor.judge(row, cursors.isEmpty() ? Times.END : cursors.element().floor);
                } finally {
                    cursors.add(cursor);
                }
            }
        }
        return null;
    }

    @Override
    public void close() {
        cursors.forEach(cursor -> IOUtils.closeQuietly(cursor.rows));
    }

    private static final class Cursor {
        private final Plan plan;
        private final int input;
        private final int index;
        private final Plan.Part part;
        private @Nullable Rows rows;
        private long greatest = Times.START;

        /** No row to come is both passed on and earlier than this. */
        private long floor;

        Cursor(Plan plan, int input, int index) {
            this.plan = plan;
            this.input = input;
            this.index = index;
            this.part = plan.parts().get(index);
            this.floor = part.earliest();
        }

        Rows.@Nullable Row read() {
            try {
                if (rows == null) {
                    rows = part.file().open();
                }
                Rows.Row row = rows.next();
                if (row == null) {
                    rows.close();
                    part.file().location().requireUnchanged();
                }
                return row;
            } catch (IOException e) {
                // The survey could read it, so a restart may well succeed.
                throw new UncheckedIOException("cannot read " + part.file().name() + ": " + e.getMessage(), e);
            }
        }

        Reading judge(Rows.Row row, long otherFloors) {
            if (row instanceof Rows.Unreadable unreadable) {
                return setAside(Verdict.REJECTED, row, unreadable.reason(), unreadable.text(), Times.START);
            }
            JsonRecord record = ((Rows.Parsed) row).record();
            String column = plan.timeColumn();
            long time = Times.START;
            if (column != null) {
                try {
                    time = plan.times().read(column, record.text(column));
                } catch (InputException e) {
                    return setAside(Verdict.REJECTED, row, String.valueOf(e.getMessage()), record, Times.START);
                }
                if (time < Times.minus(greatest, part.disorder())) {
                    String reason = "late: " + Times.span(Times.minus(greatest, time)) + " behind an earlier row at "
                            + Times.instant(greatest) + ", with a disorder of " + Times.span(part.disorder());
                    return setAside(
                            Verdict.LATE, row, plan.keepLate() ? reason + "; it was still used" : reason, record, time);
                }
                greatest = Math.max(greatest, time);
                floor = Math.max(floor, Times.minus(greatest, part.lag()));
            }
            long watermark = Times.minus(Math.min(floor, otherFloors), 1);
            return new Reading(Verdict.ON_TIME, input, index, row.line(), time, watermark, record);
        }

        private Reading setAside(Verdict verdict, Rows.Row row, String reason, Object whole, long time) {
            String file = part.file().name();
            if (verdict == Verdict.REJECTED && !plan.divert()) {
                throw Reading.stop(file, row.line(), reason);
            }
            JsonRecord report = Reading.report(plan.name(), file, row.line(), reason, whole);
            return new Reading(verdict, input, index, row.line(), time, Times.START, report);
        }
    }
}

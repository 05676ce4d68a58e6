package dev.braid.benchmarks.job;

import dev.braid.benchmarks.feed.Feed;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Ends every job. It is chained to the join, and reads the CPU time used as each barrier passes. */
public final class TallySink<T> implements Sink<T> {
    private static final long serialVersionUID = 1;

    private final Summer<T> summer;

    TallySink(Summer<T> summer) {
        this.summer = summer;
    }

    public static void attachTo(DataStream<Pair> results) {
        results.sinkTo(new TallySink<Pair>((checksum, pair) -> checksum.plus(pair, 1)));
    }

    /** Sums the table that the changes fold to. */
    public static <K> void attachTo(ChangelogTable<K, Pair> results) {
        Map<K, Pair> rows = new HashMap<>();
        results.changes().sinkTo(new TallySink<Change<K, Pair>>((checksum, change) -> {
            Pair old = change.isUpsert() ? rows.put(change.key(), change.value()) : rows.remove(change.key());
            Checksum without = old == null ? checksum : checksum.plus(old, -1);
            return change.isUpsert() ? without.plus(change.value(), 1) : without;
        }));
    }

    /** Sums a view whose rows have a pair's four fields. */
    public static void attachTo(ZStream<SqlRow> view) {
        view.stream().sinkTo(new TallySink<Weighted<SqlRow>>((checksum, change) -> {
            Pair pair = new Pair();
            pair.leftId = (Long) Objects.requireNonNull(change.row().get(0));
            pair.rightId = (Long) Objects.requireNonNullElse(change.row().get(1), Pair.MISSING);
            pair.leftPayload = String.valueOf(change.row().get(2));
            pair.rightPayload = String.valueOf(change.row().get(3));
            return checksum.plus(pair, Math.toIntExact(change.weight()));
        }));
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        Probe probe = Probe.current();
        probe.started.release();
        return new SinkWriter<>() {
            private Checksum checksum = Checksum.EMPTY;

            @Override
            public void write(T row, Context context) {
                if (probe.sums) {
                    checksum = summer.add(checksum, row);
                }
                Throttle throttle = probe.throttle;
                if (throttle != null && row instanceof Pair pair) {
                    throttle.received(pair.leftId);
                }
            }

            @Override
            public void flush(boolean endOfInput) {
                probe.usageAtBarrier = Usage.now(probe.taskThreads);
                probe.checksum = checksum;
            }

            @Override
            public void writeWatermark(Watermark watermark) {
                // An outer join passes the draining watermark on less its window.
                if (watermark.getTimestamp() > (Feed.START + FeedSource.DRAINING_WATERMARK) / 2) {
                    probe.checksum = checksum;
                    probe.drained.release();
                }
            }

            @Override
            public void close() {}
        };
    }

    interface Summer<T> extends Serializable {
        Checksum add(Checksum checksum, T row);
    }
}

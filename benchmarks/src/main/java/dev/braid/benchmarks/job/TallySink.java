package dev.braid.benchmarks.job;

import dev.braid.benchmarks.feed.Feed;
import java.io.Serializable;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Ends every job. It is chained to the join, so it can read the join's thread's CPU time as each barrier passes. */
public final class TallySink<T> implements Sink<T> {
    private static final long serialVersionUID = 1;

    private final Summer<T> summer;

    TallySink(Summer<T> summer) {
        this.summer = summer;
    }

    public static void attachTo(DataStream<Pair> results) {
        results.sinkTo(new TallySink<Pair>((checksum, pair) -> checksum.plus(pair, 1)));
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
            }

            @Override
            public void flush(boolean endOfInput) {
                probe.usageAtBarrier = Usage.now();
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

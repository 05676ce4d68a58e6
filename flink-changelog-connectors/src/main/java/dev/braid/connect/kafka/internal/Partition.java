package dev.braid.connect.kafka.internal;

import dev.braid.ttl.internal.Times;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitState;
import org.jspecify.annotations.Nullable;

/** A partition being read, and the rules of its watermark. Its offset counts emitted records, not fetched ones. */
final class Partition extends KafkaPartitionSplitState {
    private final Pace pace;
    private long watermark;
    private boolean loaded;
    private long sent = Times.START;
    private boolean idle;

    /** The silence starts with the reader, and again with each row that has a time. */
    private boolean heard = true;

    private long silentSince;

    /** The last position that the decoder was told of. */
    long reported = -1;

    Partition(KafkaPartitionSplit split, Pace pace) {
        super(split);
        TimedSplit stored = TimedSplit.of(split);
        this.pace = pace;
        this.watermark = stored.watermark;
        this.loaded = stored.loaded;
    }

    boolean isLoading() {
        return pace.loadFirst() && !loaded;
    }

    /** As in Flink's own strategies, a later row may have the very time that the disorder allows. */
    void onRow(long time) {
        if (time != Times.START) {
            // No row's time may pass for the end of the input.
            watermark = Math.max(watermark, Times.minus(Math.min(time, Times.END - 1), Times.plus(pace.disorder(), 1)));
            heard = true;
        }
    }

    /**
     * Sends what has changed.
     *
     * @param firstEnd where the partition ended at the job's first start
     */
    void advance(long firstEnd, EndWatch.@Nullable Ends ends, long now, WatermarkOutput out) {
        if (heard) {
            heard = false;
            silentSince = now;
            if (idle) {
                idle = false;
                out.markActive();
            }
        }
        loaded |= getCurrentOffset() >= firstEnd;
        if (isLoading()) {
            return;
        }
        if (pace.loadFirst()) {
            watermark = Math.max(watermark, Times.LOADED);
        }
        boolean quiet = false;
        if (ends != null && isQuiet(ends)) {
            quiet = true;
            if (pace.silence() == Pace.Silence.FOLLOW_CLOCK) {
                watermark = Math.max(watermark, Times.minus(ends.askedAt(), pace.behindClock()));
            }
        }
        if (watermark > sent) {
            sent = watermark;
            out.emitWatermark(new Watermark(watermark));
        }
        if (quiet && !idle && pace.silence() == Pace.Silence.GO_IDLE) {
            idle = true;
            out.markIdle();
        }
    }

    private boolean isQuiet(EndWatch.Ends ends) {
        return getCurrentOffset() >= ends.offsets().getOrDefault(getTopicPartition(), Long.MAX_VALUE)
                && ends.askedAt() - silentSince >= pace.silentFor();
    }

    @Override
    public KafkaPartitionSplit toKafkaPartitionSplit() {
        return new TimedSplit(super.toKafkaPartitionSplit(), watermark, loaded);
    }
}

package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;

/** A partition in a checkpoint. With its watermark kept, a silent partition does not stop time after a restore. */
final class TimedSplit extends KafkaPartitionSplit {
    final long watermark;
    final boolean loaded;
    final History history;

    /**
     * What has been seen of the partition.
     *
     * @param topicId tells a topic from a later one of the same name. Empty while unknown
     * @param readThrough a clock time by which every record then written has been read, or when reading began
     * @param lag how far its rows' times were behind the clock, or {@link #NOT_LIVE}
     * @param order the greatest timestamp among its records
     * @param gap whether an offset without a record has been passed
     */
    record History(String topicId, long readThrough, long lag, long order, boolean gap) {
        /** No row has been seen close to the clock. */
        static final long NOT_LIVE = -1;

        static final History NONE = new History("", Times.START, NOT_LIVE, 0, false);
    }

    TimedSplit(KafkaPartitionSplit split, long watermark, boolean loaded, History history) {
        super(
                split.getTopicPartition(),
                split.getStartingOffset(),
                split.getStoppingOffset().orElse(NO_STOPPING_OFFSET));
        this.watermark = watermark;
        this.loaded = loaded;
        this.history = history;
    }

    /** The enumerator's splits are plain ones. */
    static TimedSplit of(KafkaPartitionSplit split) {
        return split instanceof TimedSplit timed ? timed : new TimedSplit(split, Times.START, false, History.NONE);
    }

    /** This split, to be read from {@code offset} of the topic that has this id. */
    TimedSplit resumed(long offset, String topicId, long readThrough) {
        return new TimedSplit(
                new KafkaPartitionSplit(
                        getTopicPartition(), offset, getStoppingOffset().orElse(NO_STOPPING_OFFSET)),
                watermark,
                loaded,
                new History(topicId, readThrough, history.lag, history.order, history.gap));
    }
}

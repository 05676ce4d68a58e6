package dev.braid.connect.kafka.internal;

import dev.braid.ttl.internal.Times;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;

/** A partition in a checkpoint. With its watermark kept, a silent partition does not stop time after a restore. */
final class TimedSplit extends KafkaPartitionSplit {
    final long watermark;
    final boolean loaded;

    TimedSplit(KafkaPartitionSplit split, long watermark, boolean loaded) {
        super(
                split.getTopicPartition(),
                split.getStartingOffset(),
                split.getStoppingOffset().orElse(NO_STOPPING_OFFSET));
        this.watermark = watermark;
        this.loaded = loaded;
    }

    /** The enumerator's splits are plain ones. */
    static TimedSplit of(KafkaPartitionSplit split) {
        return split instanceof TimedSplit timed ? timed : new TimedSplit(split, Times.START, false);
    }
}

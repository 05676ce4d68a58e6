package dev.braid.connect.kafka.internal;

import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.kafka.common.TopicPartition;

/**
 * What readers and their enumerator tell each other. An event to a task that has just ended fails the job, so the
 * enumerator sends few: one at a reader's start, and replies.
 */
final class ReaderEvents {
    private ReaderEvents() {}

    /**
     * Follows a reader's first splits, if it has any. It is sent once to each attempt of a reader.
     *
     * @param settled the partitions whose watermarks already count
     */
    record Begin(Map<TopicPartition, Long> firstEnds, Set<TopicPartition> settled) implements SourceEvent {}

    /**
     * From a reader that has found new partitions, or has one that goes idle or wakes.
     *
     * @param found the partitions that exist and are not known to be settled
     * @param caughtUp those of them that this reader has read up
     * @param watermark the greatest that it has sent for a partition
     */
    record Report(Set<TopicPartition> found, Set<TopicPartition> caughtUp, long watermark, boolean wantsReply)
            implements SourceEvent {}

    /** The watermark is the greatest that a reader has reported. */
    record Reply(Set<TopicPartition> settled, long watermark) implements SourceEvent {}
}

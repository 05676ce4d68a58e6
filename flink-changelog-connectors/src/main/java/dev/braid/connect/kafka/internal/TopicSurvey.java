package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.spi.Brokers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the broker says of an input's topics.
 *
 * @param askedAt every record that Kafka had at this clock time is before the {@code ends}
 * @param partitions every partition of the topics, whoever reads it
 * @param ends the end offset of each partition that was asked about, and 0 for one that does not exist
 */
record TopicSurvey(
        long askedAt,
        Map<String, String> topicIds,
        Set<TopicPartition> partitions,
        Map<TopicPartition, Long> ends,
        @Nullable Details details) {

    /**
     * What is asked for less often.
     *
     * @param starts the first offset that each partition still has
     * @param stable where each partition's first open transaction begins, or its end
     * @param tombstoneLife how long each compacted topic of a table keeps a tombstone
     */
    record Details(
            Map<TopicPartition, Long> starts, Map<TopicPartition, Long> stable, Map<String, Long> tombstoneLife) {}

    static TopicSurvey take(Brokers brokers, TopicInputSpec input, Set<TopicPartition> asked, boolean detailed)
            throws Brokers.Problem {
        long now = System.currentTimeMillis();
        // A restored reader keeps the partitions of a topic that the input no longer names.
        Set<String> topics = new HashSet<>(input.topics());
        asked.forEach(partition -> topics.add(partition.topic()));
        Map<String, String> ids = new HashMap<>();
        Set<TopicPartition> all = new HashSet<>();
        for (var topic : brokers.describe(List.copyOf(topics))) {
            ids.put(topic.name(), topic.topicId().toString());
            topic.partitions().forEach(info -> all.add(new TopicPartition(topic.name(), info.partition())));
        }
        Set<TopicPartition> existing = asked.stream().filter(all::contains).collect(Collectors.toSet());
        Details details = detailed
                ? new Details(
                        brokers.offsets(all, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED),
                        brokers.offsets(existing, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED),
                        input.isTable() ? brokers.tombstoneLife(topics) : Map.of())
                : null;
        Map<TopicPartition, Long> ends = new HashMap<>(brokers.endOffsets(existing));
        asked.forEach(partition -> ends.putIfAbsent(partition, 0L));
        return new TopicSurvey(now, ids, all, ends, details);
    }

    String topicId(TopicPartition partition) {
        return topicIds.getOrDefault(partition.topic(), "");
    }
}

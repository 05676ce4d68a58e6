package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.spi.Brokers;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/**
 * What the broker says of an input that starts, or that has gained a topic.
 *
 * @param ends the end offset of each of its partitions
 * @param added a split for each partition that had none
 */
record Discovery(Map<TopicPartition, Long> ends, List<KafkaPartitionSplit> added) {
    /** Blocks. A failure has a {@link Brokers.Problem} among its causes if the broker is to blame. */
    static Discovery run(TopicInputSpec input, OffsetsInitializer start, Assignments before) throws Brokers.Problem {
        try (Brokers brokers = new Brokers(input.properties())) {
            Map<TopicPartition, Long> ends = brokers.endOffsets(brokers.partitions(input.topics()));
            Set<TopicPartition> known = before.known();
            Map<Boolean, List<TopicPartition>> byFirst = ends.keySet().stream()
                    .filter(partition -> !known.contains(partition))
                    .collect(Collectors.partitioningBy(before::isAmongTheFirst));
            Offsets offsets = new Offsets(brokers, input);
            List<KafkaPartitionSplit> added = new ArrayList<>();
            byFirst.forEach((first, partitions) -> {
                if (!partitions.isEmpty()) {
                    added.addAll(splits(partitions, first ? start : OffsetsInitializer.earliest(), offsets));
                }
            });
            return new Discovery(ends, added);
        }
    }

    private static List<KafkaPartitionSplit> splits(
            List<TopicPartition> partitions, OffsetsInitializer start, Offsets offsets) {
        Map<TopicPartition, Long> starts = start.getPartitionOffsets(partitions, offsets);
        Map<TopicPartition, Long> stops = offsets.input().pace().bounded() ? offsets.endOffsets(partitions) : Map.of();
        return starts.entrySet().stream()
                .map(each -> new KafkaPartitionSplit(
                        each.getKey(),
                        each.getValue(),
                        stops.getOrDefault(each.getKey(), KafkaPartitionSplit.NO_STOPPING_OFFSET)))
                .toList();
    }

    /** Answers an {@link OffsetsInitializer}'s questions with Braid's patience and its explanations. */
    private record Offsets(Brokers brokers, TopicInputSpec input)
            implements OffsetsInitializer.PartitionOffsetsRetriever {
        @Override
        public Map<TopicPartition, Long> committedOffsets(Collection<TopicPartition> partitions) {
            String group = input.properties().getProperty(ConsumerConfig.GROUP_ID_CONFIG);
            return ask(admin -> admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                    .entrySet()
                    .stream()
                    .filter(each -> each.getValue() != null && partitions.contains(each.getKey()))
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, each -> each.getValue().offset()));
        }

        @Override
        public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
            return offsets(partitions, OffsetSpec.latest());
        }

        @Override
        public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
            return offsets(partitions, OffsetSpec.earliest());
        }

        /** Leaves out a partition that has no record as late as its time. */
        @Override
        public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Long> times) {
            Map<TopicPartition, OffsetAndTimestamp> found = new HashMap<>();
            list(times.keySet(), partition -> OffsetSpec.forTimestamp(times.getOrDefault(partition, 0L)))
                    .forEach((partition, first) -> {
                        if (first.offset() >= 0) {
                            found.put(partition, new OffsetAndTimestamp(first.offset(), first.timestamp()));
                        }
                    });
            return found;
        }

        private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            list(partitions, any -> which).forEach((partition, found) -> offsets.put(partition, found.offset()));
            return offsets;
        }

        private Map<TopicPartition, ListOffsetsResultInfo> list(
                Collection<TopicPartition> partitions, Function<TopicPartition, OffsetSpec> which) {
            Map<TopicPartition, OffsetSpec> wanted =
                    partitions.stream().collect(Collectors.toMap(partition -> partition, which));
            return ask(admin -> admin.listOffsets(wanted).all());
        }

        private <T> T ask(Function<Admin, Future<T>> question) {
            try {
                return brokers.ask(question, "the starting offsets in " + String.join(", ", input.topics()));
            } catch (Brokers.Problem problem) {
                throw new UncheckedIOException(problem);
            }
        }
    }
}

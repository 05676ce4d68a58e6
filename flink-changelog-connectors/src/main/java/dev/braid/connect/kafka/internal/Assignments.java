package dev.braid.connect.kafka.internal;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.kafka.common.TopicPartition;

/** Which of an input's partitions its readers have, and which still wait for one. */
final class Assignments {
    private final Set<TopicPartition> assigned = new HashSet<>();
    private final Map<TopicPartition, KafkaPartitionSplit> waiting = new HashMap<>();

    /** First partitions whose starting offset an older connector had not looked up when it stored its state. */
    private final Set<TopicPartition> unplaced = new HashSet<>();

    private boolean discovered;

    Assignments copy() {
        Assignments copy = new Assignments();
        copy.assigned.addAll(assigned);
        copy.waiting.putAll(waiting);
        copy.unplaced.addAll(unplaced);
        copy.discovered = discovered;
        return copy;
    }

    /** The partitions that have a starting offset. The set is the caller's to change. */
    Set<TopicPartition> known() {
        Set<TopicPartition> known = new HashSet<>(assigned);
        known.addAll(waiting.keySet());
        return known;
    }

    /** Whether a partition starts where the user said. One that came later starts at its earliest offset. */
    boolean isAmongTheFirst(TopicPartition partition) {
        return !discovered || unplaced.contains(partition);
    }

    boolean hasAllFirstPartitions() {
        return discovered && unplaced.isEmpty();
    }

    void addDiscovered(List<KafkaPartitionSplit> splits) {
        offer(splits);
        unplaced.clear();
        discovered = true;
    }

    /** Lets splits wait for their readers: new ones, or those that a failed reader has given back. */
    void offer(List<KafkaPartitionSplit> splits) {
        for (KafkaPartitionSplit split : splits) {
            assigned.remove(split.getTopicPartition());
            waiting.put(split.getTopicPartition(), split);
        }
    }

    /** Assigns a reader the splits that wait for it. */
    List<KafkaPartitionSplit> take(int reader, int readers) {
        List<KafkaPartitionSplit> own = waiting.values().stream()
                .filter(split -> owner(split, readers) == reader)
                .toList();
        for (KafkaPartitionSplit split : own) {
            waiting.remove(split.getTopicPartition());
            assigned.add(split.getTopicPartition());
        }
        return own;
    }

    /** A topic's partitions go round the readers, from the one where Flink's own source would start. */
    private static int owner(KafkaPartitionSplit split, int readers) {
        int first = (split.getTopic().hashCode() * 31 & Integer.MAX_VALUE) % readers;
        return (first + split.getPartition()) % readers;
    }

    /**
     * The formats of Flink's own enumerator, so that its state can be taken over. They are read here because the
     * connector's classes for them differ from one version to the next. Format 1 lists the assigned partitions, 2 adds
     * those that wait, and 3 adds their offsets.
     */
    static final class Format implements SimpleVersionedSerializer<Assignments> {
        private static final int WITH_OFFSETS = 3;
        private static final int SPLIT_FORMAT = 0;
        private static final int ASSIGNED = 0;
        private static final int WAITING = 1;
        private static final long NO_OFFSET = Long.MIN_VALUE;

        @Override
        public int getVersion() {
            return WITH_OFFSETS;
        }

        @Override
        public byte[] serialize(Assignments state) throws IOException {
            var bytes = new ByteArrayOutputStream();
            var out = new DataOutputStream(bytes);
            out.writeInt(state.assigned.size() + state.waiting.size() + state.unplaced.size());
            out.writeInt(SPLIT_FORMAT);
            for (TopicPartition partition : state.assigned) {
                write(partition, NO_OFFSET, NO_OFFSET, ASSIGNED, out);
            }
            for (KafkaPartitionSplit split : state.waiting.values()) {
                long stop = split.getStoppingOffset().orElse(NO_OFFSET);
                write(split.getTopicPartition(), split.getStartingOffset(), stop, WAITING, out);
            }
            for (TopicPartition partition : state.unplaced) {
                write(partition, NO_OFFSET, NO_OFFSET, WAITING, out);
            }
            out.writeBoolean(state.discovered);
            return bytes.toByteArray();
        }

        private static void write(TopicPartition partition, long start, long stop, int status, DataOutputStream out)
                throws IOException {
            var bytes = new ByteArrayOutputStream();
            var split = new DataOutputStream(bytes);
            split.writeUTF(partition.topic());
            split.writeInt(partition.partition());
            split.writeLong(start);
            split.writeLong(stop);
            out.writeInt(bytes.size());
            bytes.writeTo(out);
            out.writeInt(status);
        }

        @Override
        public Assignments deserialize(int version, byte[] bytes) throws IOException {
            var in = new DataInputDeserializer(bytes);
            boolean hasOffsets = version == WITH_OFFSETS;
            int count = in.readInt();
            if (version < 1 || version > WITH_OFFSETS || (hasOffsets && in.readInt() != SPLIT_FORMAT)) {
                throw new IOException("This state of a Kafka source has the connector's format " + version
                        + ", which Braid cannot read. Use a newer Braid, or give the input another uid and start it"
                        + " from the group's committed offsets");
            }
            Assignments state = new Assignments();
            for (int i = 0; i < count; i++) {
                in.skipBytesToRead(hasOffsets ? Integer.BYTES : 0);
                TopicPartition partition = new TopicPartition(in.readUTF(), in.readInt());
                long start = hasOffsets ? in.readLong() : NO_OFFSET;
                long stop = hasOffsets ? in.readLong() : NO_OFFSET;
                if (version == 1 || in.readInt() == ASSIGNED) {
                    state.assigned.add(partition);
                } else if (start == NO_OFFSET) {
                    state.unplaced.add(partition);
                } else {
                    state.waiting.put(partition, new KafkaPartitionSplit(partition, start, stop));
                }
            }
            state.discovered = version == 1 || in.readBoolean();
            return state;
        }
    }
}

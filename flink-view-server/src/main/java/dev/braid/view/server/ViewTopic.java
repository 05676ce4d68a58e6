package dev.braid.view.server;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.topic.Address;
import dev.braid.view.server.internal.topic.TopicWriter;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A compacted Kafka topic that holds a view: a job {@link #write writes} it, and any number of servers {@link
 * ViewServer#follow follow} it. A record's key is a JSON object of the key columns, and its value one of the whole row,
 * or null once the row has gone. Immutable.
 */
public final class ViewTopic {
    private final Address address;
    private final Optional<Integer> partitions;
    private final Optional<Short> replicas;
    private final boolean dropOversized;

    private ViewTopic(Address address, Optional<Integer> partitions, Optional<Short> replicas, boolean dropOversized) {
        this.address = address;
        this.partitions = partitions;
        this.replicas = replicas;
        this.dropOversized = dropOversized;
    }

    public static ViewTopic of(KafkaCluster cluster, String topic) {
        return new ViewTopic(new Address(topic, cluster), Optional.empty(), Optional.empty(), false);
    }

    /** For a topic that {@link #write} creates. Unless set, the brokers' default. */
    public ViewTopic partitions(int count) {
        return new ViewTopic(address, Optional.of(positive("partitions", count)), replicas, dropOversized);
    }

    /** For a topic that {@link #write} creates. Unless set, the brokers' default. */
    public ViewTopic replicas(int count) {
        return new ViewTopic(address, partitions, Optional.of((short) positive("replicas", count)), dropOversized);
    }

    /**
     * Leaves out of the topic a row that is too large for it, and only counts it in {@code braid.rowsOversized}. The
     * row's key is then absent from the topic until the row changes to one that fits.
     */
    public ViewTopic dropOversized() {
        return new ViewTopic(address, partitions, replicas, true);
    }

    /**
     * Creates the topic if it is missing, and adds to the job the operators that write it exactly once. Steps reach the
     * topic when their checkpoint completes, so a job that never ends needs checkpointing. A row that is too
     * large for the topic stops the job.
     */
    public void write(Served served) {
        writeWithRejects(served);
    }

    /**
     * Writes the topic as {@link #write} does, and returns reports of the rows that are too large for it, each with the
     * fields {@code topic}, {@code reason}, {@code key} and {@code value}. A job that reads them goes on, and such a
     * row's key is absent from the topic until the row changes to one that fits.
     */
    public DataStream<JsonRecord> writeWithRejects(Served served) {
        if (served.shape().kind() == Shape.Kind.STREAM) {
            throw new IllegalArgumentException(
                    served.name() + " is a stream, which compaction would ruin; write it with KafkaOutput.events");
        }
        int count = TopicWriter.prepare(address, partitions, replicas);
        return TopicWriter.attach(served.name(), served.shape(), served.deltas("topic"), address, count, dropOversized);
    }

    Address address() {
        return address;
    }

    private static int positive(String what, int count) {
        if (count < 1 || count > Short.MAX_VALUE) {
            throw new IllegalArgumentException("a topic cannot have " + count + " " + what);
        }
        return count;
    }
}

package dev.braid.view.server;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.topic.Address;
import dev.braid.view.server.internal.topic.TopicWriter;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A compacted Kafka topic that holds a view, so that servers in other processes can answer queries on it. One job
 * {@linkplain #write writes} it, and any number of servers {@linkplain ViewServer#follow follow} it. An instance is
 * immutable.
 *
 * <pre>{@code
 * ViewTopic topic = ViewTopic.of(kafka, topicName);
 * topic.write(balances);                               // in the job
 *
 * follower.follow("balances", topic);                  // a ViewServer in any process
 * }</pre>
 *
 * <p>A record's key is a JSON object of the key columns. Its value is one of the whole row, or null once the row has
 * gone.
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

    /**
     * Names a view's topic. This does not contact the brokers.
     *
     * @param cluster the cluster that has the topic, or will have it
     * @param topic the topic's name
     * @return the topic, to write or to follow
     */
    public static ViewTopic of(KafkaCluster cluster, String topic) {
        return new ViewTopic(new Address(topic, cluster), Optional.empty(), Optional.empty(), false);
    }

    /**
     * Sets the number of partitions with which {@link #write} creates a missing topic. The default is the brokers'.
     *
     * @param count the number of partitions
     * @return a copy with that setting
     * @throws IllegalArgumentException if the count is not from 1 to 32,767
     */
    public ViewTopic partitions(int count) {
        return new ViewTopic(address, Optional.of(positive("partitions", count)), replicas, dropOversized);
    }

    /**
     * Sets the replication factor with which {@link #write} creates a missing topic. The default is the brokers'.
     *
     * @param count the number of replicas of each partition
     * @return a copy with that setting
     * @throws IllegalArgumentException if the count is not from 1 to 32,767
     */
    public ViewTopic replicas(int count) {
        return new ViewTopic(address, partitions, Optional.of((short) positive("replicas", count)), dropOversized);
    }

    /**
     * Leaves out a row that is too large for the topic, and counts it in the metric {@code braid.rowsOversized}. The
     * row's key is then absent from the topic until the row changes to one that fits. By default such a row stops the
     * job.
     *
     * @return a copy with that setting
     */
    public ViewTopic dropOversized() {
        return new ViewTopic(address, partitions, replicas, true);
    }

    /**
     * Adds to the job the operators that write a view to this topic exactly once, and creates the topic now if it is
     * missing. Steps reach the topic when their checkpoint completes. A row that is too large for the topic stops the
     * job, unless you have called {@link #dropOversized}.
     *
     * @param served the view or table
     * @throws IllegalArgumentException if it is a stream, of which compaction would lose rows
     * @throws IllegalStateException if the input is endless and the job takes no checkpoints, or if they are so rare
     *     that a transaction would time out
     * @throws InputException if the brokers cannot be reached, or if the topic exists with settings under which it
     *     could lose rows
     */
    public void write(Served served) {
        writeWithRejects(served);
    }

    /**
     * Writes a view to this topic exactly once, as {@link #write} does, and reports the rows that are too large for the
     * topic. If the job reads the reports, it goes on past such a row, whose key is absent from the topic until the row
     * changes to one that fits.
     *
     * @param served the view or table
     * @return a report for each such row, with the fields {@code topic}, {@code reason}, {@code key} and {@code value}
     * @throws IllegalArgumentException if it is a stream, of which compaction would lose rows
     * @throws IllegalStateException if the input is endless and the job takes no checkpoints, or if they are so rare
     *     that a transaction would time out
     * @throws InputException if the brokers cannot be reached, or if the topic exists with settings under which it
     *     could lose rows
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

package dev.braid.connect.kafka;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.internal.Encoded;
import dev.braid.connect.kafka.internal.RecordEncoder;
import dev.braid.connect.kafka.internal.RecordEncoding;
import dev.braid.connect.kafka.internal.UnwrappingFormat;
import dev.braid.connect.kafka.spi.Commits;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.Oversized;
import dev.braid.connect.kafka.spi.TopicFormat;
import dev.braid.connect.kafka.spi.TransactionalSink;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.engine.report.Stops;
import dev.braid.table.Change;
import java.time.Duration;
import java.util.Arrays;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream or a table to a Kafka topic, exactly once. Start with {@link #events} or {@link #table}, give the
 * output a {@link #uid}, and end with {@link #write}.
 *
 * <pre>{@code
 * KafkaOutput.events(kafka, "sales", JsonFormat.of(Sale.class))
 *         .key(sale -> sale.order().id().getBytes(UTF_8))
 *         .uid("sales-topic")
 *         .write(sales);
 * }</pre>
 *
 * <p>Records become visible to readers of committed records when a checkpoint completes, or when a bounded job ends.
 * The output needs Kafka 3.0 or later, and the rights to read the topic and its settings as well as to write it.
 *
 * @param <T> the type of the stream that it takes
 */
public final class KafkaOutput<T> {
    /** The most that a broker allows unless its {@code transaction.max.timeout.ms} is raised. */
    private static final Duration LONGEST_TRANSACTION = Duration.ofMinutes(15);

    private static final int BROKER_DEFAULT = -1;

    private final Properties properties;
    private final String topic;
    private final boolean table;
    private RecordEncoding<T> encoding;
    private @Nullable SerializableFunction<T, KafkaHeaders> headers;
    private int partitions;
    private int replicas;
    private boolean eventTime;
    private boolean dropOversized;
    private @Nullable DataStream<JsonRecord> rejected;
    private @Nullable String prefix;
    private @Nullable String uid;

    private KafkaOutput(KafkaCluster cluster, String topic, RecordEncoding<T> encoding, boolean table) {
        if (topic.isBlank()) {
            throw new IllegalArgumentException("a Kafka output needs the name of its topic");
        }
        this.properties = cluster.properties();
        this.topic = topic;
        this.encoding = encoding;
        this.table = table;
        properties.putIfAbsent(
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, String.valueOf(LONGEST_TRANSACTION.toMillis()));
    }

    /**
     * Describes an output that writes each row as the value of a record. The records have no key unless one is
     * {@linkplain #key given}.
     *
     * @param <T> the type of the rows
     * @param cluster where the topic is
     * @param topic the topic's name
     * @param value the format of the values, such as a {@link JsonFormat}
     * @return the output, which still needs a {@link #uid}
     * @throws IllegalArgumentException if the topic's name is blank, or the format is a schema registry's and can make
     *     no schema from its class
     */
    public static <T> KafkaOutput<T> events(KafkaCluster cluster, String topic, SerializationSchema<T> value) {
        KafkaOutput<T> output = new KafkaOutput<>(
                cluster, topic, new RecordEncoding.Events<>(null, TopicFormat.bind(value, topic, false)), false);
        return value instanceof UnwrappingFormat<?> ? output.headers(KafkaOutput::headersOf) : output;
    }

    /**
     * Describes an output that writes a table's {@code changes()}, so that a replay of the topic rebuilds the table. An
     * upsert is a record of its key, and a delete is a tombstone. A topic that deletes records for their age or its
     * size stops the job, and so does a truncate among the changes.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the rows
     * @param cluster where the topic is
     * @param topic the topic's name
     * @param key the format of the keys, which must give equal keys equal bytes
     * @param value the format of the rows
     * @return the output, which still needs a {@link #uid}
     * @throws IllegalArgumentException if the topic's name is blank, or a format is a schema registry's and can make no
     *     schema from its class
     */
    public static <K, V> KafkaOutput<Change<K, V>> table(
            KafkaCluster cluster, String topic, SerializationSchema<K> key, SerializationSchema<V> value) {
        KafkaOutput<Change<K, V>> output = new KafkaOutput<>(
                cluster,
                topic,
                new RecordEncoding.Changes<>(TopicFormat.bind(key, topic, true), TopicFormat.bind(value, topic, false)),
                true);
        return value instanceof UnwrappingFormat<?> ? output.headers(upsert -> headersOf(upsert.value())) : output;
    }

    private static KafkaHeaders headersOf(Object record) {
        return ((KafkaRecord<?>) record).headers();
    }

    /**
     * Makes each event's key from its row. By default events have no key, and a compacted topic then stops the job.
     *
     * @param key gives the bytes of a row's key
     * @return this output
     * @throws IllegalStateException if the output is of a table, whose records have the table's key
     */
    public KafkaOutput<T> key(SerializationSchema<T> key) {
        if (!(encoding instanceof RecordEncoding.Events<T> events)) {
            throw new IllegalStateException("a table's records have the table's key; leave out key(..)");
        }
        encoding = new RecordEncoding.Events<>(TopicFormat.bind(key, topic, true), events.value());
        return this;
    }

    /**
     * Makes each record's headers from its row. By default records have none, unless the format of the values is
     * {@link KafkaRecordFormat#writing}, with which they have their rows'. Headers count towards a record's size.
     *
     * @param headers gives a row's headers. In a table it is asked of upserts only, and tombstones have none. The job
     *     stops if it gives null, or a name that starts with {@code braid.}, which is Braid's own
     * @return this output
     */
    public KafkaOutput<T> headers(SerializableFunction<T, KafkaHeaders> headers) {
        this.headers = headers;
        return this;
    }

    /**
     * Creates the topic if the job starts without it, with the broker's default numbers of partitions and replicas. A
     * table's topic is made compacted. By default a missing topic stops the job.
     *
     * @return this output
     */
    public KafkaOutput<T> createIfMissing() {
        partitions = BROKER_DEFAULT;
        replicas = BROKER_DEFAULT;
        return this;
    }

    /**
     * Creates the topic if the job starts without it. A table's topic is made compacted, and a topic that exists is
     * left as it is. By default a missing topic stops the job.
     *
     * @param partitions the new topic's number of partitions
     * @param replicas its replication factor
     * @return this output
     * @throws IllegalArgumentException if either is less than 1, or there are more than 32,767 replicas
     */
    public KafkaOutput<T> createIfMissing(int partitions, int replicas) {
        if (partitions < 1 || replicas < 1 || replicas > Short.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "a topic needs at least 1 partition and 1 replica, but got " + partitions + " and " + replicas);
        }
        this.partitions = partitions;
        this.replicas = replicas;
        return this;
    }

    /**
     * Stamps records with their rows' event times. The default is the time of writing. Kafka's retention goes by the
     * stamp, so it may delete old events at once, of which the output warns. A stamp that the topic would refuse for
     * being too far from its clock stops the job.
     *
     * @return this output
     */
    public KafkaOutput<T> stampWithEventTime() {
        eventTime = true;
        return this;
    }

    /**
     * Sets the start of the output's transactional ids. The default is {@code braid-TOPIC-UID}.
     *
     * @param prefix no two running outputs of a cluster may share it, and it must stay the same across restores
     * @return this output
     */
    public KafkaOutput<T> transactionPrefix(String prefix) {
        this.prefix = prefix;
        return this;
    }

    /**
     * Sets how long the broker keeps a transaction open. If a job fails between a checkpoint and its commit, and stays
     * down for longer, the broker aborts that checkpoint's records, and the restored job stops and names them. The
     * default is the cluster's {@code transaction.timeout.ms}, or else 15 minutes, the limit of a default broker.
     *
     * @param timeout longer than the checkpoint interval, and at most the broker's {@code transaction.max.timeout.ms}
     * @return this output
     * @throws IllegalArgumentException if it is less than a millisecond, or more than the 24 days that Kafka can count
     */
    public KafkaOutput<T> transactionTimeout(Duration timeout) {
        long millis = Times.positiveMillis(timeout, "transactionTimeout");
        if (millis > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "transactionTimeout " + Times.span(millis) + " is more than the 24 days that Kafka can count");
        }
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, String.valueOf(millis));
        return this;
    }

    /**
     * Leaves out a result that is too large for the topic, and counts it in {@code braid.rowsOversized}. A table's key
     * then gets a tombstone. By default such a result stops the job, unless the job reads {@link #rejected()}.
     *
     * @return this output
     */
    public KafkaOutput<T> dropOversized() {
        dropOversized = true;
        return this;
    }

    /**
     * Names the output, whose open transactions are kept under this name in checkpoints and savepoints. It is required.
     *
     * @param uid a name that is unique in the job, and stays the same across upgrades
     * @return this output
     */
    public KafkaOutput<T> uid(String uid) {
        this.uid = uid;
        return this;
    }

    /**
     * Adds the sink to the job, whose checkpointing must be set up by now. Kafka is first contacted when the job
     * starts.
     *
     * @param rows the events, or the table's changes
     * @return Flink's sink, which has the output's uid
     * @throws IllegalStateException if the output has no {@link #uid}, if the rows never end and the job takes no
     *     checkpoints, or if the checkpoint interval is not shorter than the {@linkplain #transactionTimeout
     *     transaction timeout}
     */
    public DataStreamSink<?> write(DataStream<T> rows) {
        if (uid == null || uid.isBlank()) {
            throw new IllegalStateException(
                    "the output to " + topic + " needs a uid(..), under which savepoints keep its transactions");
        }
        Commits.require(rows, properties, uid);
        OutputTopic target = new OutputTopic(properties, topic, partitions, (short) replicas, table);
        Stops.keepLastCheckpoint(rows.getExecutionEnvironment());
        Wording wording = Wording.of(rows.getExecutionEnvironment());
        Oversized oversized = new Oversized(
                topic, wording, dropOversized, "read rejected() of the KafkaOutput, or call its dropOversized()");
        RecordEncoding<T> whole =
                headers == null ? encoding : new RecordEncoding.WithHeaders<>(encoding, headers, topic);
        RecordEncoder.Outputs encoded =
                new RecordEncoder<>(target, whole, oversized, eventTime).attach(rows, uid + "-records");
        rejected = encoded.reports();
        String ids = prefix == null ? "braid-" + topic + "-" + uid : prefix;
        var sink = new TransactionalSink<>(uid, target, ids, new Encoded.Records(topic, eventTime), wording, false);
        // A key's records stay in order only if one producer writes them all. Without keys the shuffle stays, as an
        // unaligned checkpoint may hold records on it.
        DataStream<Encoded> routed = encoding.hasKeys()
                ? OrderedShuffles.keyBy(encoded.records(), record -> Arrays.hashCode(record.key()), Types.INT)
                : encoded.records().rescale();
        return routed.sinkTo(sink).uid(uid).name(uid);
    }

    /**
     * Gives reports of the results that are too large for the topic. A job that gives this stream a sink goes on
     * without those results. A table's key then gets a tombstone, so that the topic does not keep an outdated row.
     *
     * @return the reports, each with the fields {@code topic}, {@code reason}, {@code key}, {@code value} and, if the
     *     record has any, {@code headers}
     * @throws IllegalStateException if {@link #write} has not been called
     */
    public DataStream<JsonRecord> rejected() {
        if (rejected == null) {
            throw new IllegalStateException("call write(..) on the output to " + topic + " before rejected()");
        }
        return rejected;
    }
}

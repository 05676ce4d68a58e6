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
 * A Kafka topic to be written exactly once. Records become visible to readers of committed records when a checkpoint
 * completes, or when a bounded job ends. It needs Kafka 3.0 or later, and the rights to read the topic and its settings
 * as well as to write it.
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

    /** Each row is the value of a record, which has no key unless one is {@linkplain #key given}. */
    public static <T> KafkaOutput<T> events(KafkaCluster cluster, String topic, SerializationSchema<T> value) {
        KafkaOutput<T> output = new KafkaOutput<>(
                cluster, topic, new RecordEncoding.Events<>(null, TopicFormat.bind(value, topic, false)), false);
        return value instanceof UnwrappingFormat<?> ? output.headers(KafkaOutput::headersOf) : output;
    }

    /**
     * An upsert is a record of its key, and a delete is a tombstone, so that a replay of the topic rebuilds the table.
     * Equal keys must serialize to equal bytes. A topic that deletes records for their age or its size stops the job.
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

    /** Makes each event's key from its row. */
    public KafkaOutput<T> key(SerializationSchema<T> key) {
        if (!(encoding instanceof RecordEncoding.Events<T> events)) {
            throw new IllegalStateException("a table's records have the table's key; leave out key(..)");
        }
        encoding = new RecordEncoding.Events<>(TopicFormat.bind(key, topic, true), events.value());
        return this;
    }

    /**
     * Makes each record's headers from its row. In a table it is asked of upserts only, and tombstones have no headers.
     * Headers count towards a record's size. A name that starts with {@code braid.} is Braid's own, and stops the job.
     *
     * <p>Without this call records have no headers, unless the format of the values is {@link
     * KafkaRecordFormat#writing}, with which they have their rows'.
     */
    public KafkaOutput<T> headers(SerializableFunction<T, KafkaHeaders> headers) {
        this.headers = headers;
        return this;
    }

    /** Creates a missing topic with the broker's default partitions and replicas, compacted for a table. */
    public KafkaOutput<T> createIfMissing() {
        partitions = BROKER_DEFAULT;
        replicas = BROKER_DEFAULT;
        return this;
    }

    /** Creates the topic, compacted for a table, when the job starts without it. Otherwise that stops the job. */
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
     * Stamps records with their rows' event times, not with the time of writing. Kafka's retention goes by the stamp,
     * so it may delete old events at once, of which the output warns. A stamp that the topic would refuse, by default
     * one that is over an hour ahead of the clock, stops the job.
     */
    public KafkaOutput<T> stampWithEventTime() {
        eventTime = true;
        return this;
    }

    /**
     * The start of the output's transactional ids. No two running outputs of a cluster may share it, and it must stay
     * the same across restores. The default is made of the topic and the uid.
     */
    public KafkaOutput<T> transactionPrefix(String prefix) {
        this.prefix = prefix;
        return this;
    }

    /**
     * How long the broker keeps a transaction open. If a job fails between a checkpoint and its commit, and stays down
     * for longer, the broker aborts that checkpoint's records, and the restored job stops and names them. The default
     * is 15 minutes, the limit of a default broker.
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
     * Leaves out a result that is too large for the topic, and only counts it in {@code braid.rowsOversized}. Without
     * this such a result stops the job, unless the job reads {@link #rejected()}.
     */
    public KafkaOutput<T> dropOversized() {
        dropOversized = true;
        return this;
    }

    /** Names the output's open transactions in checkpoints and savepoints. Required. */
    public KafkaOutput<T> uid(String uid) {
        this.uid = uid;
        return this;
    }

    /** Adds the sink to the job, whose checkpointing must be set up by now. */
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
     * Reports of the results that are too large for the topic, each with the fields {@code topic}, {@code reason},
     * {@code key}, {@code value} and, if it has any, {@code headers}. A job that reads this stream goes on without
     * those results. A table's key then gets a tombstone, so that the topic does not keep an outdated row.
     *
     * @throws IllegalStateException if {@link #write} has not been called
     */
    public DataStream<JsonRecord> rejected() {
        if (rejected == null) {
            throw new IllegalStateException("call write(..) on the output to " + topic + " before rejected()");
        }
        return rejected;
    }
}

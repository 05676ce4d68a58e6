package dev.braid.connect.kafka;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.connect.RowTime;
import dev.braid.connect.kafka.internal.DeadLetterRouter;
import dev.braid.connect.kafka.internal.Intake;
import dev.braid.connect.kafka.internal.Pace;
import dev.braid.connect.kafka.internal.TableDecoder;
import dev.braid.connect.kafka.internal.TopicInputSpec;
import dev.braid.connect.kafka.internal.TopicSource;
import dev.braid.connect.kafka.internal.ValueDecoder;
import dev.braid.connect.kafka.spi.StepDecoder;
import dev.braid.engine.report.Claims;
import dev.braid.engine.report.Stops;
import dev.braid.table.Change;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads Kafka topics as a stream of events or as a table's changes, with timestamps and watermarks. Start with
 * {@link #events}, {@link #table} or {@link #decoded}, give the input a {@link #uid}, and end with {@link #read}.
 *
 * <pre>{@code
 * KafkaRows<Order> orders = KafkaInput.events(kafka, "orders", JsonFormat.of(Order.class))
 *         .divertUnreadable()
 *         .uid("orders-topic")
 *         .read(env);
 * orders.rejected().print();
 * }</pre>
 *
 * <p>Only committed records are read. Each partition has a watermark of its own, and the input's is the least of them.
 * By default a partition that has been read to its end and silent for ten seconds stops holding time back. If its rows
 * have been seen to keep up with the clock, its watermark follows the clock. Otherwise it goes idle.
 *
 * <p>The job stops rather than lose a row: at a record that cannot be read, unless you call {@link #divertUnreadable}
 * or {@link #dropUnreadable}, and at records that Kafka has deleted before they were read, unless you call
 * {@link KafkaCluster#acceptLoss}.
 *
 * @param <T> the type that its records become
 */
public final class KafkaInput<T> {
    private final KafkaCluster cluster;
    private final List<String> topics;
    private final TypeInformation<T> type;
    private RecordDecoder<T> decoder;
    private @Nullable Function<RowTime<T>, RecordDecoder<T>> timed;
    private @Nullable SerializableFunction<T, T> asSnapshot;
    private SerializableFunction<T, T> atFirstStart = row -> row;
    private @Nullable OffsetsInitializer start;
    private long disorder = Pace.DISORDER;
    private Pace.Silence silence = Pace.Silence.BY_ITS_ROWS;
    private long silencePeriod = Pace.PERIOD;
    private long maxAhead = Times.MAX_AHEAD.toMillis();
    private boolean loadFirst;
    private boolean bounded;
    private boolean divert;
    private boolean drop;
    private @Nullable String alignmentGroup;
    private Duration maxDrift = Duration.ZERO;
    private @Nullable Integer parallelism;
    private @Nullable String uid;

    private KafkaInput(KafkaCluster cluster, List<String> topics, RecordDecoder<T> decoder, TypeInformation<T> type) {
        if (topics.isEmpty() || topics.stream().anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("a Kafka input needs the names of its topics, but got " + topics);
        }
        this.cluster = cluster;
        this.topics = topics.stream().distinct().toList();
        this.decoder = decoder;
        this.type = type;
    }

    /**
     * Describes a topic of events, in which each record's value is a row. Keys are ignored, and tombstones are skipped.
     *
     * @param <T> the type of the rows
     * @param cluster where the topic is
     * @param topic the topic's name
     * @param value the format of the values, such as a {@link JsonFormat}. For rows that also have their record's
     *     headers, partition, offset and timestamp, wrap it in {@link KafkaRecordFormat#reading}
     * @return the input, which still needs a {@link #uid}
     * @throws IllegalArgumentException if the topic's name is blank
     */
    public static <T> KafkaInput<T> events(KafkaCluster cluster, String topic, DeserializationSchema<T> value) {
        KafkaInput<T> input =
                new KafkaInput<>(cluster, List.of(topic), new ValueDecoder<>(value, null), value.getProducedType());
        input.timed = time -> new ValueDecoder<>(value, time);
        return input;
    }

    /**
     * Describes a topic that holds a table, in which each record is an upsert of its key and a tombstone is a delete. A
     * record without a key is unreadable. The input {@linkplain #loadFirst loads first}, so that a join does not look
     * rows up in half a table. Give its rows to {@code ChangelogTable.fromChanges}.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the rows
     * @param cluster where the topic is
     * @param topic the topic's name
     * @param key the format of the keys
     * @param value the format of the values. For rows that also have their record's headers, partition, offset and
     *     timestamp, wrap it in {@link KafkaRecordFormat#reading}
     * @return the input, which still needs a {@link #uid}
     * @throws IllegalArgumentException if the topic's name is blank, or the keys' format is a {@link KafkaRecordFormat}
     */
    public static <K, V> KafkaInput<Change<K, V>> table(
            KafkaCluster cluster, String topic, DeserializationSchema<K> key, DeserializationSchema<V> value) {
        if (key instanceof KafkaRecordFormat<?>) {
            throw new IllegalArgumentException("a key with its record's offset would equal no other; use"
                    + " KafkaRecordFormat.reading(..) for the table's values, and not for its keys");
        }
        KafkaInput<Change<K, V>> input = new KafkaInput<>(
                cluster,
                List.of(topic),
                new TableDecoder<>(key, value, null),
                Change.type(key.getProducedType(), value.getProducedType()));
        input.timed = time -> new TableDecoder<>(key, value, time);
        input.asSnapshot = Change::asSnapshot;
        return input.loadFirst();
    }

    /**
     * Describes one or more topics whose whole records, tombstones included, go to a decoder of yours. The decoder
     * makes the rows and gives each its time.
     *
     * @param <T> the type of the rows
     * @param cluster where the topics are
     * @param topics the topics' names
     * @param decoder turns a record of any of the topics into rows
     * @param type the Flink type of the rows
     * @return the input, which still needs a {@link #uid}
     * @throws IllegalArgumentException if there is no topic, or a name is blank
     */
    public static <T> KafkaInput<T> decoded(
            KafkaCluster cluster, List<String> topics, RecordDecoder<T> decoder, TypeInformation<T> type) {
        return new KafkaInput<>(cluster, topics, decoder, type);
    }

    /**
     * Takes event time from the row. The default is the record's timestamp. In a table the function is asked of upserts
     * only: a tombstone keeps its record's timestamp, which then does not move the watermark.
     *
     * @param time gives a row's time in epoch milliseconds. If it throws, the record is unreadable
     * @return this input
     * @throws IllegalStateException if the input was made with {@link #decoded}, whose decoder gives the times
     */
    public KafkaInput<T> time(RowTime<T> time) {
        if (timed == null) {
            throw new IllegalStateException("a RecordDecoder gives its rows their times; leave out time(..)");
        }
        decoder = timed.apply(time);
        return this;
    }

    /**
     * Sets how far a row may be behind an earlier row of its partition without being late. The watermark trails the
     * newest row by this much. The default is 5 seconds.
     *
     * @param disorder the span in event time
     * @return this input
     * @throws IllegalArgumentException if it is negative
     */
    public KafkaInput<T> disorder(Duration disorder) {
        this.disorder = Times.nonNegativeMillis(disorder, "disorder");
        return this;
    }

    /**
     * Sets how far ahead of the clock a row may be stamped. The default is an hour. A record that is further ahead is
     * treated like an unreadable one, and by default stops the job. If it is a table's change, it is applied once it
     * has been reported, as its partition's latest. No row moves the watermark past the clock, except under
     * {@link #idleAfter}.
     *
     * @param span the greatest lead over the TaskManager's clock
     * @return this input
     * @throws IllegalArgumentException if it is negative
     */
    public KafkaInput<T> maxAhead(Duration span) {
        this.maxAhead = Times.nonNegativeMillis(span, "maxAhead");
        return this;
    }

    /**
     * Makes the input read its backlog before time starts, so that a join's lookups wait for all of it. This is the
     * default for a {@link #table}, and off otherwise.
     *
     * <p>The input sends no watermark, and does not go idle, until every partition is read to the end that it had at
     * the job's first start. Then there is a watermark at once, even if the topic is empty. The input counts as a
     * table: unless {@link #startAt} is called, a topic that no longer starts at offset 0 stops the job.
     *
     * @return this input
     */
    public KafkaInput<T> loadFirst() {
        loadFirst = true;
        return this;
    }

    /**
     * Makes the rows that a table's topic had at the job's first start hold from the start of time. A temporal join
     * then answers even an older fact with them, which suits a topic whose history has been compacted away. By default
     * each row holds from its own time.
     *
     * @return this input
     * @throws IllegalStateException if the input was not made with {@link #table}
     */
    public KafkaInput<T> loadAsSnapshot() {
        if (asSnapshot == null) {
            throw new IllegalStateException("loadAsSnapshot() is for an input made with KafkaInput.table(..)");
        }
        atFirstStart = asSnapshot;
        return this;
    }

    /**
     * Sets the longest that a silent partition holds results back, for event times that keep up with the clock. Once
     * the broker confirms that a partition is read to its end, and it has been silent for half the period, its
     * watermark follows the clock at a distance of half the period, or of the disorder if that is greater. A row that
     * then takes longer than that distance to reach Kafka is late.
     *
     * <p>By default a partition waits ten seconds, and follows the clock only if its rows have been seen to keep up
     * with it.
     *
     * @param period about how long results may wait
     * @return this input
     * @throws IllegalArgumentException if the period is less than a millisecond
     * @throws IllegalStateException if {@link #idleAfter} or {@link #waitForQuietPartitions} has been called
     */
    public KafkaInput<T> quietPeriod(Duration period) {
        return onSilence(Pace.Silence.FOLLOW_CLOCK, Times.positiveMillis(period, "quietPeriod"));
    }

    /**
     * Leaves a silent partition out of the watermark, for event times that have nothing to do with the clock. Other
     * partitions and inputs then drive time, so the partition's next rows may be late. With this call the watermark may
     * also pass the clock.
     *
     * <p>By default a partition waits ten seconds, and goes idle only if its rows have not been seen to keep up with
     * the clock.
     *
     * @param silence how long a partition must be silent, once the broker confirms that it is read to its end
     * @return this input
     * @throws IllegalArgumentException if the silence is less than a millisecond
     * @throws IllegalStateException if {@link #quietPeriod} or {@link #waitForQuietPartitions} has been called
     */
    public KafkaInput<T> idleAfter(Duration silence) {
        return onSilence(Pace.Silence.GO_IDLE, Times.positiveMillis(silence, "idleAfter"));
    }

    /**
     * Lets only rows move time. No pause of a producer can then make a row late, but one silent or empty partition
     * holds back every result that waits for this input. By default a partition stops holding time back after ten
     * seconds of silence.
     *
     * @return this input
     * @throws IllegalStateException if {@link #quietPeriod} or {@link #idleAfter} has been called
     */
    public KafkaInput<T> waitForQuietPartitions() {
        return onSilence(Pace.Silence.WAIT, Pace.PERIOD);
    }

    /**
     * Pauses partitions that run ahead of the others in event time, which bounds a join's state while it works off a
     * backlog. It is off by default, and {@link #read} refuses it for an input that loads first, such as a table.
     *
     * @param group a name that the inputs to be aligned share
     * @param maxDrift how far a partition may be ahead of the slowest in the group
     * @return this input
     * @throws IllegalArgumentException if the drift is less than a millisecond
     */
    public KafkaInput<T> alignWith(String group, Duration maxDrift) {
        this.alignmentGroup = group;
        this.maxDrift = Duration.ofMillis(Times.positiveMillis(maxDrift, "maxDrift"));
        return this;
    }

    /**
     * Sets where the job's first start begins to read. The default is the earliest record. A restore ignores it, and
     * goes on from its checkpoint's offsets.
     *
     * @param offsets such as {@code OffsetsInitializer.latest()}
     * @return this input
     */
    public KafkaInput<T> startAt(OffsetsInitializer offsets) {
        start = offsets;
        return this;
    }

    /**
     * Ends the input at the offsets where its partitions ended at the job's first start. By default it never ends.
     *
     * @return this input
     */
    public KafkaInput<T> bounded() {
        bounded = true;
        return this;
    }

    /**
     * Sends unreadable records, and those {@linkplain #maxAhead too far ahead of the clock}, to
     * {@link KafkaRows#rejected()}. Without this call, or if the job does not read that stream, the first one stops the
     * job, unless {@link #dropUnreadable} is called.
     *
     * @return this input
     */
    public KafkaInput<T> divertUnreadable() {
        divert = true;
        return this;
    }

    /**
     * Lets the job go on past unreadable records, and those {@linkplain #maxAhead too far ahead of the clock}. The
     * metric {@code braid.rowsRejected} counts them. By default the first one stops the job.
     *
     * @return this input
     */
    public KafkaInput<T> dropUnreadable() {
        drop = true;
        return this;
    }

    /**
     * Sets the number of subtasks that share the partitions. The default is the job's parallelism.
     *
     * @param parallelism at least 1
     * @return this input
     */
    public KafkaInput<T> parallelism(int parallelism) {
        this.parallelism = parallelism;
        return this;
    }

    /**
     * Names the input, whose offsets are kept under this name in checkpoints and savepoints. It is required. The input
     * takes over the offsets of a plain {@code KafkaSource} that had the same uid.
     *
     * @param uid a name that is unique in the job, and stays the same across upgrades
     * @return this input
     */
    public KafkaInput<T> uid(String uid) {
        this.uid = uid;
        return this;
    }

    /**
     * Adds the source to the job. Kafka is first contacted when the job starts, and the job then stops if no broker
     * answers, the login is refused or a topic is missing.
     *
     * @param env the job
     * @return the input's rows, and its rejected records
     * @throws IllegalStateException if the input has no {@link #uid}, or both loads first and is {@linkplain #alignWith
     *     aligned}
     */
    public KafkaRows<T> read(StreamExecutionEnvironment env) {
        if (uid == null || uid.isBlank()) {
            throw new IllegalStateException(
                    "the input from " + topics + " needs a uid(..), under which savepoints keep its offsets");
        }
        if (loadFirst && alignmentGroup != null) {
            throw new IllegalStateException("the input " + uid + " loads first, and has no watermark to align until it"
                    + " has; leave out alignWith(..)");
        }
        Stops.keepLastCheckpoint(env);
        if (!divert) {
            DataStream<T> rows = source(env, uid, Intake.ofRows(decoder, atFirstStart, drop), type);
            return new KafkaRows<>(rows, null);
        }
        TypeInformation<Either<T, DeadLetter>> either = Types.EITHER(type, DeadLetterRouter.LETTERS.getTypeInfo());
        var mixed = source(env, uid, Intake.diverting(decoder, atFirstStart), either);
        String router = uid + "-rows";
        SingleOutputStreamOperator<T> rows = Claims.process(mixed, new DeadLetterRouter<T>(drop, Wording.of(env)), type)
                .uid(router)
                .name(router);
        if (parallelism != null) {
            rows.setParallelism(parallelism);
        }
        return new KafkaRows<>(rows, rows.getSideOutput(DeadLetterRouter.LETTERS));
    }

    private <O> SingleOutputStreamOperator<O> source(
            StreamExecutionEnvironment env, String name, Intake<T, O> intake, TypeInformation<O> produced) {
        boolean steps = decoder instanceof StepDecoder;
        Pace pace =
                new Pace(loadFirst, bounded, disorder, steps ? Pace.Silence.UNTIMED : silence, silencePeriod, maxAhead);
        boolean whole = (loadFirst || steps) && start == null;
        TopicInputSpec input = new TopicInputSpec(name, cluster.properties(), topics, pace, whole, Wording.of(env));
        // The reader makes the watermarks: it alone knows a partition's position.
        WatermarkStrategy<O> watermarks = WatermarkStrategy.noWatermarks();
        if (alignmentGroup != null) {
            watermarks = watermarks.withWatermarkAlignment(alignmentGroup, maxDrift);
        }
        TopicSource<O> source = new TopicSource<>(input, start == null ? OffsetsInitializer.earliest() : start, intake);
        SingleOutputStreamOperator<O> stream =
                env.fromSource(source, watermarks, name, produced).uid(name);
        return parallelism == null ? stream : stream.setParallelism(parallelism);
    }

    private KafkaInput<T> onSilence(Pace.Silence rule, long period) {
        if (silence != Pace.Silence.BY_ITS_ROWS && silence != rule) {
            throw new IllegalStateException("a silent partition follows the clock, goes idle or is waited for; keep one"
                    + " of quietPeriod, idleAfter and waitForQuietPartitions");
        }
        silence = rule;
        silencePeriod = period;
        return this;
    }
}

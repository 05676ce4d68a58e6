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
 * Kafka topics to be read as an event stream or as a table's changes. Only committed records are read. Each partition
 * has a watermark of its own, and the input's is the least of them.
 *
 * <p>By default a partition that has been read to its end and silent for ten seconds stops holding time back. If its
 * rows have been seen to keep up with the clock, its watermark follows the clock. Otherwise it goes idle. Records that
 * Kafka has lost before they were read stop the job; see {@link KafkaCluster#acceptLoss}.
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
     * Each record's value is a row. Keys are ignored, and tombstones are skipped. For rows that also have their
     * record's headers, partition, offset and timestamp, wrap the format in {@link KafkaRecordFormat#reading}.
     */
    public static <T> KafkaInput<T> events(KafkaCluster cluster, String topic, DeserializationSchema<T> value) {
        KafkaInput<T> input =
                new KafkaInput<>(cluster, List.of(topic), new ValueDecoder<>(value, null), value.getProducedType());
        input.timed = time -> new ValueDecoder<>(value, time);
        return input;
    }

    /**
     * Each record is an upsert of its key, and a tombstone is a delete. A record without a key is unreadable. The input
     * {@linkplain #loadFirst loads first}. For rows that also have their record's headers, partition, offset and
     * timestamp, wrap the values' format in {@link KafkaRecordFormat#reading}.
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

    /** The decoder sees whole records, of any of the topics, and gives each row its time. */
    public static <T> KafkaInput<T> decoded(
            KafkaCluster cluster, List<String> topics, RecordDecoder<T> decoder, TypeInformation<T> type) {
        return new KafkaInput<>(cluster, topics, decoder, type);
    }

    /**
     * Takes event time from the row, in place of the record's timestamp. In a table it is asked of upserts only: a
     * tombstone keeps its record's timestamp, which then does not move the watermark.
     */
    public KafkaInput<T> time(RowTime<T> time) {
        if (timed == null) {
            throw new IllegalStateException("a RecordDecoder gives its rows their times; leave out time(..)");
        }
        decoder = timed.apply(time);
        return this;
    }

    /** How far a row may be behind an earlier row of its partition without being late. The default is 5s. */
    public KafkaInput<T> disorder(Duration disorder) {
        this.disorder = Times.nonNegativeMillis(disorder, "disorder");
        return this;
    }

    /**
     * How far ahead of the clock a row may be stamped. The default is an hour. A record that is further ahead is set
     * aside like an unreadable one; if it is a table's change, it is applied as well, as its partition's latest. No row
     * moves the watermark past the clock, except under {@link #idleAfter}.
     */
    public KafkaInput<T> maxAhead(Duration span) {
        this.maxAhead = Times.nonNegativeMillis(span, "maxAhead");
        return this;
    }

    /**
     * Sends no watermark, and does not go idle, until every partition is read to the end that it had at the job's first
     * start. Then there is a watermark at once, even if the topic is empty. Joins take that as "loaded".
     * The input counts as a table: unless {@link #startAt} is called, a topic that no longer starts at offset 0 stops
     * the job.
     */
    public KafkaInput<T> loadFirst() {
        loadFirst = true;
        return this;
    }

    /** Marks what a table's topic held at the first start as a snapshot, which holds from the start of time. */
    public KafkaInput<T> loadAsSnapshot() {
        if (asSnapshot == null) {
            throw new IllegalStateException("loadAsSnapshot() is for an input made with KafkaInput.table(..)");
        }
        atFirstStart = asSnapshot;
        return this;
    }

    /**
     * The longest that a silent partition holds results back, for event times that keep up with the clock. Once the
     * broker confirms that a partition is read to its end, and it has been silent for half the period, its watermark
     * follows the clock at a distance of half the period, or of the disorder if that is greater. A row that then takes
     * longer than that distance to reach Kafka is late.
     */
    public KafkaInput<T> quietPeriod(Duration period) {
        return onSilence(Pace.Silence.FOLLOW_CLOCK, Times.positiveMillis(period, "quietPeriod"));
    }

    /**
     * Leaves a partition out of the watermark once the broker confirms that it is read to its end, and it has been
     * silent for this long. It suits event times that have nothing to do with the clock. Other partitions and inputs
     * then drive time, so the partition's next rows may be late.
     */
    public KafkaInput<T> idleAfter(Duration silence) {
        return onSilence(Pace.Silence.GO_IDLE, Times.positiveMillis(silence, "idleAfter"));
    }

    /**
     * Lets only rows move time. No pause of a producer can then make a row late, but one silent or empty partition
     * holds back every unmatched row and every fact that waits for this input.
     */
    public KafkaInput<T> waitForQuietPartitions() {
        return onSilence(Pace.Silence.WAIT, Pace.PERIOD);
    }

    /**
     * Pauses a partition that is more than {@code maxDrift} ahead of the slowest in the group of inputs, which bounds
     * a join's state while it works off a backlog. Not for inputs that load first.
     */
    public KafkaInput<T> alignWith(String group, Duration maxDrift) {
        this.alignmentGroup = group;
        this.maxDrift = Duration.ofMillis(Times.positiveMillis(maxDrift, "maxDrift"));
        return this;
    }

    /** Where the job's first start begins. The default is the earliest record. A restore ignores it. */
    public KafkaInput<T> startAt(OffsetsInitializer offsets) {
        start = offsets;
        return this;
    }

    /** Ends the input at the end offsets of the job's first start. */
    public KafkaInput<T> bounded() {
        bounded = true;
        return this;
    }

    /**
     * Sends unreadable records, and those {@linkplain #maxAhead too far ahead of the clock}, to
     * {@link KafkaRows#rejected()}. Without this call, or if the job does not read that stream, the first one stops the
     * job.
     */
    public KafkaInput<T> divertUnreadable() {
        divert = true;
        return this;
    }

    /**
     * Says that counting is enough for unreadable records, and for those {@linkplain #maxAhead too far ahead of the
     * clock}. The job goes on past them, and the metric {@code braid.rowsRejected} counts them.
     */
    public KafkaInput<T> dropUnreadable() {
        drop = true;
        return this;
    }

    public KafkaInput<T> parallelism(int parallelism) {
        this.parallelism = parallelism;
        return this;
    }

    /** Names the input's offsets in checkpoints and savepoints. Required. */
    public KafkaInput<T> uid(String uid) {
        this.uid = uid;
        return this;
    }

    /** Adds the source to the job. Kafka is first contacted when the job starts. */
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

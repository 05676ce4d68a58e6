package dev.braid.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.connect.kafka.KafkaRecordFormat;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.RocksDbSetup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a template reads and writes: the bundled samples and standard output, or Kafka's topics of the same names.
 * A record that cannot be read, or whose time is far ahead, stops the job. To go on past such records, call
 * {@code divertUnreadable()} on the input and write its {@code rejected()} stream somewhere.
 *
 * <p>A job that only ever uses Kafka does not need this class: replace each call with that method's Kafka branch.
 */
public final class Topics {
    private static final String USAGE = "the arguments are [--kafka HOST:PORT [--bounded]]";

    /** How long a silent topic may hold results back. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(10);

    private final StreamExecutionEnvironment env;
    private final @Nullable KafkaCluster kafka;
    private final boolean bounded;

    /**
     * Chooses between the samples and Kafka.
     *
     * @param kafka null to read the samples and print the results
     * @param bounded whether to read each topic only to where it ends now
     */
    public Topics(StreamExecutionEnvironment env, @Nullable KafkaCluster kafka, boolean bounded) {
        this.env = env;
        this.kafka = kafka;
        this.bounded = bounded;
    }

    /** A template's {@code main}: sets up RocksDB and checkpoints, adds the job, and runs it. */
    public static void run(String name, String[] args, Consumer<Topics> job) throws Exception {
        List<String> words = new ArrayList<>(List.of(args));
        boolean bounded = words.remove("--bounded");
        if (!words.isEmpty() && (words.size() != 2 || !words.get(0).equals("--kafka"))) {
            throw new IllegalArgumentException(USAGE + ", not " + String.join(" ", args));
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        RocksDbSetup.apply(env);
        job.accept(new Topics(env, words.isEmpty() ? null : KafkaCluster.at(words.get(1)), bounded));
        env.execute(name);
    }

    /** The bundled file that stands for a topic. */
    public static String sampleOf(String topic) {
        if (topic.startsWith("flights.")) {
            return "classpath:/" + topic.replace('.', '/') + ".csv.gz";
        }
        return "classpath:/samples/" + topic.split("\\.", -1)[0] + ".jsonl";
    }

    public StreamExecutionEnvironment env() {
        return env;
    }

    /**
     * Reads a stream of events, with timestamps and watermarks.
     *
     * @param column where a file has each row's event time
     * @param time gives the event time of a row from Kafka
     * @param disorder how far a partition's rows may be out of order. A file's disorder is measured instead
     */
    public <T extends Record> DataStream<T> events(
            String topic, Class<T> type, String column, SerializableFunction<T, Instant> time, Duration disorder) {
        if (kafka == null) {
            return read(FileInput.of(sampleOf(topic), type).time(column), topic);
        }
        KafkaInput<T> input = KafkaInput.events(kafka, topic, JsonFormat.of(type))
                .time(row -> time.apply(row).toEpochMilli())
                .disorder(disorder);
        return pace(input).uid(topic + "-in").read(env).rows();
    }

    /** Reads events as {@link #events} does, each with its Kafka record's headers. A file's rows have none. */
    public <T extends Record> DataStream<KafkaRecord<T>> records(
            String topic, Class<T> type, String column, SerializableFunction<T, Instant> time, Duration disorder) {
        if (kafka == null) {
            return events(topic, type, column, time, disorder)
                    .map(row -> new KafkaRecord<>(row, topic, 0, 0, 0, KafkaHeaders.NONE))
                    .returns(KafkaRecord.type(TypeInformation.of(type)))
                    .uid(topic + "-records");
        }
        KafkaInput<KafkaRecord<T>> input = KafkaInput.events(
                        kafka, topic, KafkaRecordFormat.reading(JsonFormat.of(type)))
                .time(record -> time.apply(record.value()).toEpochMilli())
                .disorder(disorder);
        return pace(input).uid(topic + "-in").read(env).rows();
    }

    /** Reads the rows of a table. A lookup in that table waits until what was there at the start has been read. */
    public <T extends Record> DataStream<T> rows(String topic, Class<T> type) {
        if (kafka == null) {
            return read(FileInput.of(sampleOf(topic), type), topic);
        }
        KafkaInput<T> input =
                KafkaInput.events(kafka, topic, JsonFormat.of(type)).loadFirst();
        return pace(input).uid(topic + "-in").read(env).rows();
    }

    /** Reads a database table from Debezium's change events, and keeps all of its rows in state. */
    public <K, V> ChangelogTable<K, V> debezium(String topic, Class<K> key, Class<V> row) {
        DebeziumTable<K, V> table = DebeziumTable.of(topic, key, row);
        DebeziumRows<K, V> stream = kafka == null
                ? table.readDump(env, topic + "-in", sampleOf(topic))
                : table.read(env, topic + "-in", kafka, this::pace);
        return stream.table().keepForever().uid(topic);
    }

    /** Writes rows as JSON: to the topic, which is created if it is missing, or to standard output. */
    public <T> void write(String topic, Class<T> type, DataStream<T> rows) {
        write(topic, type, rows, row -> KafkaHeaders.NONE);
    }

    /** Writes rows as JSON, and gives each Kafka record these headers. Printed rows have none. */
    public <T> void write(
            String topic, Class<T> type, DataStream<T> rows, SerializableFunction<T, KafkaHeaders> headers) {
        JsonFormat<T> json = JsonFormat.of(type);
        if (kafka == null) {
            rows.map(row -> text(json, row)).uid(topic + "-json").print().uid(topic + "-out");
        } else {
            KafkaOutput.events(kafka, topic, json)
                    .headers(headers)
                    .createIfMissing()
                    .uid(topic + "-out")
                    .write(rows);
        }
    }

    /** Writes a table to a compacted topic, or prints {@code {"key": …, "value": …}}, with null for a delete. */
    public <K, V> void writeTable(String topic, Class<K> key, Class<V> row, ChangelogTable<K, V> table) {
        JsonFormat<K> keys = JsonFormat.of(key);
        JsonFormat<V> rows = JsonFormat.of(row);
        if (kafka == null) {
            table.changes()
                    .map(change -> "{\"key\":" + text(keys, change.key()) + ",\"value\":"
                            + (change.isUpsert() ? text(rows, change.value()) : null) + "}")
                    .uid(topic + "-json")
                    .print()
                    .uid(topic + "-out");
        } else {
            KafkaOutput.table(kafka, topic, keys, rows)
                    .createIfMissing()
                    .uid(topic + "-out")
                    .write(table.changes());
        }
    }

    private <T> DataStream<T> read(FileInput<T> file, String topic) {
        return FileRows.read(env, topic + "-in", file).rows(file);
    }

    private <T> KafkaInput<T> pace(KafkaInput<T> input) {
        return bounded ? input.bounded() : input.quietPeriod(QUIET_PERIOD);
    }

    private static <T> String text(JsonFormat<T> json, T value) {
        return new String(json.serialize(value), UTF_8);
    }
}

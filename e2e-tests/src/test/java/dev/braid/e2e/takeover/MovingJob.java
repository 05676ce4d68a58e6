package dev.braid.e2e.takeover;

import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.StateTakeover;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Two topics, and jobs that join them between Flink's own Kafka source and sink. Neither of those has a uid. */
final class MovingJob {
    static final long LAST_TIME = 1_700_100_000_000L;
    private static final long FIRST_TIME = 1_700_000_000_000L;
    private static final int DISORDER_MILLIS = 200;

    /** Every subtask has a partition at each parallelism in use. */
    private static final int PARTITIONS = 6;

    private static final Broker BROKER = Broker.shared();

    final List<Event> lefts = new ArrayList<>();
    final List<Event> rights = new ArrayList<>();
    private final String leftTopic = BROKER.topic("moving-left", PARTITIONS);
    private final String rightTopic = BROKER.topic("moving-right", PARTITIONS);
    private final Random random = new Random(18);
    private final String backend;

    public record Event(String key, long time, long id) {
        static Event parse(String text) {
            String[] fields = text.split(",", -1);
            return new Event(fields[0], Long.parseLong(fields[1]), Long.parseLong(fields[2]));
        }
    }

    /** What lies between the sources and the sink. */
    interface Middle extends BiFunction<DataStream<Event>, DataStream<Event>, DataStream<String>> {}

    MovingJob(String backend) throws Exception {
        this.backend = backend;
    }

    /** Sends further rows, out of order but never late. New keys keep appearing, and one is hot. */
    void send(int rows) throws Exception {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < rows; i++) {
            int id = lefts.size() + rights.size();
            int key = random.nextInt(50) == 0 ? 0 : id / 20 + random.nextInt(40);
            var row = new Event("k" + key, FIRST_TIME + id + random.nextInt(DISORDER_MILLIS), id);
            boolean isLeft = random.nextBoolean();
            (isLeft ? lefts : rights).add(row);
            records.add(record(isLeft ? leftTopic : rightTopic, key % PARTITIONS, row));
        }
        BROKER.send(records);
    }

    /** Brings every partition's watermark past {@link #LAST_TIME}, with rows that have no partner. */
    void closeTime() throws Exception {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            for (String topic : List.of(leftTopic, rightTopic)) {
                BROKER.send(record(topic, partition, new Event(topic, LAST_TIME + 60_000, -1)));
            }
        }
    }

    private static ProducerRecord<byte[], byte[]> record(String topic, int partition, Event row) {
        return Broker.record(topic, partition, null, null, row.key() + "," + row.time() + "," + row.id());
    }

    static String newOutput() throws Exception {
        return BROKER.topic("moving-out", 1);
    }

    static List<String> committed(String output) throws Exception {
        return BROKER.values(output).stream().sorted().toList();
    }

    Job start(Middle middle, String output) throws Exception {
        return Job.start(job(middle, output, 2, new Configuration()));
    }

    /** As {@code flink run -s} does, it names the savepoint in the configuration. The state far outgrows the cache. */
    Job takeOver(Middle middle, String output, int parallelism, String savepoint) throws Exception {
        Configuration settings = from(savepoint).set(BraidOptions.CACHE_SIZE, MemorySize.parse("32kb"));
        StreamExecutionEnvironment env = job(middle, output, parallelism, settings);
        StateTakeover.prepare(env);
        return Job.start(env.getStreamGraph());
    }

    Job resumeUnprepared(Middle middle, String output, String savepoint) throws Exception {
        return Job.start(job(middle, output, 2, from(savepoint)).getStreamGraph());
    }

    private static Configuration from(String savepoint) {
        return new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    }

    private StreamExecutionEnvironment job(Middle middle, String output, int parallelism, Configuration settings) {
        StreamExecutionEnvironment env =
                LocalFlink.environment(parallelism, settings.set(StateBackendOptions.STATE_BACKEND, backend));
        env.enableCheckpointing(500);
        // On the heap, a key group takes two bytes of the savepoint's keys and not one.
        env.setMaxParallelism(backend.equals("hashmap") ? 200 : 128);
        middle.apply(read(env, leftTopic), read(env, rightTopic))
                .sinkTo(KafkaSink.<String>builder()
                        .setBootstrapServers(BROKER.address())
                        .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder()
                                .setTopic(output)
                                .setValueSerializationSchema(new SimpleStringSchema())
                                .build())
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setTransactionalIdPrefix(output)
                        .setProperty("transaction.timeout.ms", "600000")
                        .build());
        return env;
    }

    private static DataStream<Event> read(StreamExecutionEnvironment env, String topic) {
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(BROKER.address())
                .setTopics(topic)
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .setProperty("fetch.max.wait.ms", "30")
                .build();
        var times = WatermarkStrategy.<String>forBoundedOutOfOrderness(Duration.ofMillis(DISORDER_MILLIS))
                .withTimestampAssigner((text, stamp) -> Event.parse(text).time());
        return env.fromSource(source, times, topic).map(Event::parse);
    }
}

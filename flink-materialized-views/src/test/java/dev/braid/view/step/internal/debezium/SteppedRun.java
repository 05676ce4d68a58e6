package dev.braid.view.step.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.debezium.spi.Described;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import dev.braid.view.step.internal.debezium.Bank.Account;
import dev.braid.view.step.internal.debezium.EndOfInputCheck.Ending;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** A bank's topics, each table's in three partitions, read in steps by a parallel source. */
final class SteppedRun implements AutoCloseable {
    private static final KafkaCluster KAFKA = KafkaCluster.at("127.0.0.1:9092");

    /** The end offsets of each run's broker. An operator is serialized, and so finds them by number. */
    private static final Map<Integer, Map<TopicPartition, Long>> SENT = new ConcurrentHashMap<>();

    private static final AtomicInteger RUNS = new AtomicInteger();
    private static final Outlet<Weighted<Account>> CHANGES = new Outlet<>("changes");

    final PipelineDriver job;
    private final int id = RUNS.incrementAndGet();
    private final Inlet<Tuple2<String, Item>> source = new Inlet<>("source", Types.TUPLE(Types.STRING, Item.TYPE));
    private final List<SteppedTable<Integer, Account>> tables = List.of(table(Bank.ACCOUNTS), table(Bank.LINES));
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final NavigableMap<Long, Map<Account, Long>> steps = new TreeMap<>();
    private ItemDecoder decoder = new ItemDecoder(KAFKA, Bank.MARKERS, List.copyOf(tables));
    private long closed;
    private long now;

    /** {@code written} is what the topics hold when the job asks for their ends. */
    SteppedRun(List<String> written, int stepSize, DriverOptions options) {
        this(written, stepSize, options, 0);
    }

    /** The broker leaves the first {@code outages} questions unanswered. */
    SteppedRun(List<String> written, int stepSize, DriverOptions options, int outages) {
        this(written, stepSize, options, outages, Ending.NONE);
    }

    SteppedRun(List<String> written, int stepSize, DriverOptions options, int outages, Ending ending) {
        this(written, options, outages, ending, (wiring, env, read) -> {
            ZStream<Account> rows = read.apply(StepClock.create(env, "clock").atMost(stepSize), "").stream()
                    .reduce(ZStream::union)
                    .orElseThrow();
            wiring.output(CHANGES, rows.stream());
        });
    }

    /** What a job makes of the tables. */
    interface Reader {
        /** {@code read} gives the accounts and the lines on a clock, with uids that have a prefix. */
        void define(
                Wiring wiring,
                StreamExecutionEnvironment env,
                BiFunction<StepClock, String, List<ZStream<Account>>> read);
    }

    SteppedRun(List<String> written, DriverOptions options, int outages, Ending ending, Reader reader) {
        int run = id;
        SENT.put(run, new HashMap<>());
        AtomicInteger failures = new AtomicInteger(outages);
        HashMap<TopicPartition, Long> ends = new HashMap<>();
        written.stream().map(SteppedRun::partition).filter(this::isTable).forEach(p -> ends.merge(p, 1L, Long::sum));
        job = PipelineDriver.start(options, wiring -> {
            DataStream<Item> items = wiring.input(source)
                    .keyBy(sent -> sent.f0, Types.STRING)
                    .map(sent -> sent.f1, Item.TYPE)
                    .uid("read");
            SnapshotWatch.Ends broker = () -> failures.getAndDecrement() > 0
                    ? CompletableFuture.failedFuture(new InputException("Kafka did not answer"))
                    : CompletableFuture.completedFuture(ends);
            reader.define(wiring, items.getExecutionEnvironment(), (clock, prefix) -> {
                Stepper stepper = new Stepper(
                        items,
                        List.copyOf(tables),
                        new Stepper.Broker(broker, () -> CompletableFuture.completedFuture(Map.copyOf(SENT.get(run)))),
                        ending,
                        clock,
                        "bank");
                return tables.stream()
                        .map(table -> ZStream.fromChanges(stepper.changes(table))
                                .acceptTruncates()
                                .uid(prefix + table.topic()))
                        .toList();
            });
        });
    }

    static StreamExecutionEnvironment cluster(int parallelism) {
        return StreamExecutionEnvironment.createLocalEnvironment(
                parallelism,
                Configuration.fromMap(Map.of(
                        "pipeline.generic-types", "false",
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1")));
    }

    /** Runs a bounded job, and gives the net change of each step that has one. */
    static <T> List<Map<T, Long>> collect(ZStream<T> rows) throws Exception {
        DataStream<Weighted<T>> changes = rows.stream();
        NavigableMap<Long, Map<T, Long>> steps = new TreeMap<>();
        changes.process(new Stamps<>(), Types.<Tuple2<Long, Weighted<T>>>TUPLE(Types.LONG, changes.getType()))
                .executeAndCollect(100_000)
                .forEach(change -> steps.computeIfAbsent(change.f0, step -> new HashMap<>())
                        .merge(change.f1.row(), change.f1.weight(), (a, b) -> a + b == 0 ? null : a + b));
        return steps.values().stream().filter(step -> !step.isEmpty()).toList();
    }

    private static final class Stamps<T> extends ProcessFunction<T, Tuple2<Long, T>> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(T change, Context context, Collector<Tuple2<Long, T>> out) {
            out.collect(Tuple2.of(context.timestamp(), change));
        }
    }

    static TopicPartition partition(String line) {
        JsonRecord record = JsonRecord.parse(line);
        String key = record.text("key.id");
        return new TopicPartition(record.text("topic"), key == null ? 0 : Integer.parseInt(key) % 3);
    }

    /** The broker has these lines, all from the first on, whether or not the job has read them. */
    SteppedRun written(List<String> lines) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        lines.stream()
                .map(SteppedRun::partition)
                .filter(partition -> isTable(partition) || partition.topic().equals(Bank.MARKERS))
                .forEach(partition -> ends.merge(partition, 1L, Long::sum));
        SENT.put(id, ends);
        return this;
    }

    SteppedRun send(List<String> lines) {
        for (String line : lines) {
            TopicPartition partition = partition(line);
            if (!isTable(partition) && !partition.topic().equals(Bank.MARKERS)) {
                continue;
            }
            JsonRecord json = JsonRecord.parse(line);
            RecordDecoder.Output<Item> out = output(partition);
            byte[] key = json.get("key") == null ? null : json.text("key").getBytes(UTF_8);
            byte[] value = json.text("value").getBytes(UTF_8);
            decoder.decode(new ConsumerRecord<>(partition.topic(), partition.partition(), 1, key, value), out);
            decoder.onPosition(partition, positions.merge(partition, 1L, Long::sum), out);
        }
        return this;
    }

    /** As Kafka's source does, it starts a new decoder, and tells it where each partition is. */
    void restore(UnaryOperator<DriverOptions> change) {
        job.restore(change);
        decoder = new ItemDecoder(KAFKA, Bank.MARKERS, List.copyOf(tables));
        positions.forEach((partition, position) -> decoder.onPosition(partition, position, output(partition)));
    }

    private RecordDecoder.Output<Item> output(TopicPartition partition) {
        return new RecordDecoder.Output<>() {
            @Override
            public void emit(Item item, long time) {
                throw new AssertionError("steps have no event time");
            }

            @Override
            public void emitWithoutWatermark(Item item, long time) {
                job.sendUntimed(source, Tuple2.of(partition.toString(), item));
            }
        };
    }

    /** Lets every timer that is running fire, and those that these set. */
    SteppedRun pause() {
        for (int i = 0; i < 3; i++) {
            pass(EndOffsetsQuery.SETTLE_MILLIS);
        }
        return this;
    }

    void pass(long millis) {
        now += millis;
        job.processingTime(now);
    }

    void end() {
        job.end(source);
    }

    /** The net change of each step that has closed and has one. */
    List<Map<Account, Long>> closedSteps() {
        for (Emitted<Weighted<Account>> change : job.take(CHANGES)) {
            assertThat(change.timestamp()).as("a row's step").isGreaterThan(closed);
            steps.computeIfAbsent(change.timestamp(), step -> new HashMap<>())
                    .merge(change.value().row(), change.value().weight(), (a, b) -> a + b == 0 ? null : a + b);
        }
        closed = Math.max(closed, job.outputWatermark(CHANGES));
        return steps.headMap(closed, true).values().stream()
                .filter(step -> !step.isEmpty())
                .toList();
    }

    private boolean isTable(TopicPartition partition) {
        return tables.stream().anyMatch(table -> table.topic().equals(partition.topic()));
    }

    private static SteppedTable<Integer, Account> table(String topic) {
        DebeziumTable<Integer, Account> table = DebeziumTable.of(topic, Integer.class, Account.class);
        return new SteppedTable<>(Described.spec(table), Described.binding(table), null);
    }

    @Override
    public void close() {
        SENT.remove(id);
        job.close();
    }
}

package dev.braid.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileOutput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.UnboundedJoin;
import dev.braid.join.WindowJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.Retention;
import dev.braid.view.Aggregate;
import dev.braid.view.Order;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import dev.braid.view.step.DebeziumSteps;
import dev.braid.view.step.StepClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of job builds under {@code pipeline.auto-generate-uids=false}, which many clusters set. */
public class ExplicitUidsTest {
    private static final String DUMP = "../flink-changelog-connectors/src/test/resources/debezium/schemas_false.jsonl";

    private final StreamExecutionEnvironment env =
            LocalFlink.environment(2, new Configuration().set(PipelineOptions.AUTO_GENERATE_UIDS, false));
    private final Broker broker = Broker.shared();
    private final KafkaCluster kafka = KafkaCluster.at(broker.address());
    private int sinks;

    public record Item(Integer id, String name) {}

    @Test
    void joinsOfStreamsFromFilesAndTopics(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("items.csv"), "id,name,at\n1,a,2024-01-01T00:00:00Z\n");
        FileInput<Item> input =
                FileInput.of(file.toString(), Item.class).time("at").divertUnreadable();
        FileRows files = FileRows.read(env, "files", input);
        DataStream<Item> left = files.rows(input);
        DataStream<Item> right = events("right");
        var interval = IntervalJoin.of(left, right)
                .on(Item::id, Item::id)
                .between(Duration.ZERO, Duration.ofHours(1))
                .uid("interval")
                .semi();
        read(interval.output(), interval.lateLeft(), interval.lateRight(), interval.overflowLeft());
        read(WindowJoin.of(left, right)
                .on(Item::id, Item::id)
                .size(Duration.ofHours(1))
                .uid("window")
                .anti()
                .output());
        Retention day = Retention.eventTime(Duration.ofDays(1));
        read(UnboundedJoin.of(left, right)
                .on(Item::id, Item::id)
                .retainLeft(day)
                .retainRight(day)
                .uid("unbounded")
                .inner(ExplicitUidsTest::pair)
                .output());
        FileOutput.toFile(files.late(), folder.resolve("late.jsonl").toString(), "late");
        FileOutput.toFolder(files.rejected(), folder.resolve("rejected").toString(), "rejected");
        KafkaOutput.events(kafka, broker.topic("pairs", 1), JsonFormat.of(Item.class))
                .uid("out")
                .write(interval.output());
        assertBuilds();
    }

    @Test
    void tablesAndTheirJoinsFromTopicsAndDebezium() throws Exception {
        DataStream<Item> facts = events("facts");
        ChangelogTable<Integer, Item> upserts =
                ChangelogTable.fromUpserts(facts, Item::id).keepForever().uid("upserts");
        ChangelogTable<Integer, Item> topic = ChangelogTable.fromChanges(KafkaInput.table(
                                kafka,
                                broker.compactedTopic("table", 1),
                                JsonFormat.of(Integer.class),
                                JsonFormat.of(Item.class))
                        .uid("topic-in")
                        .read(env)
                        .rows())
                .keepForever()
                .uid("topic");
        ChangelogTable<Integer, Item> dumped =
                customers().readDump(env, "dump-in", DUMP).table().keepForever().uid("dump");
        var captured = DebeziumTable.of(broker.topic("captured", 1), Integer.class, Item.class)
                .divertUnreadable()
                .read(env, "live-in", kafka);
        ChangelogTable<Integer, Item> live = captured.table().keepForever().uid("live");
        read(captured.rejected());

        ChangelogTable<String, Long> counts = live.filter(item -> item.id() > 0)
                .uid("positive")
                .groupBy(Item::name)
                .count()
                .uid("counts");
        KafkaOutput.table(
                        kafka, broker.compactedTopic("counts", 1), new SimpleStringSchema(), JsonFormat.of(Long.class))
                .uid("out")
                .write(counts.changes());
        read(TemporalJoin.of(facts, topic)
                .on(Item::id)
                .uid("temporal")
                .inner(ExplicitUidsTest::pair)
                .output());
        read(TemporalJoin.of(facts, upserts.rekey(Item::name).uid("by-name"))
                .on(Item::name)
                .uid("derived")
                .inner(ExplicitUidsTest::pair)
                .output());
        read(LookupJoin.of(facts, live)
                .on(Item::id)
                .uid("lookup")
                .inner(ExplicitUidsTest::pair)
                .output());
        read(LookupJoin.of(facts, dumped)
                .on(Item::id)
                .broadcast(100)
                .uid("broadcast")
                .inner(ExplicitUidsTest::pair)
                .output());
        read(TableJoin.of(topic, live)
                .onForeignKey(Item::id)
                .inner(ExplicitUidsTest::pair)
                .uid("foreign")
                .changes());
        read(TableJoin.of(topic, live)
                .onChildren(Item::id)
                .left((item, children) -> item.name())
                .uid("children")
                .changes());
        MultiJoin<Integer> multi = MultiJoin.on(Types.INT);
        var first = multi.inner(topic);
        var second = multi.inner(dumped);
        read(multi.select(rows -> pair(rows.get(first), rows.get(second)))
                .uid("multi")
                .changes());
        assertBuilds();
    }

    @Test
    void typedViews() throws Exception {
        StepClock clock = StepClock.create(env, "clock");
        DebeziumTable<Integer, Item> dumped = customers();
        DebeziumTable<Integer, Item> live =
                DebeziumTable.of(broker.topic("shop.public.items", 1), Integer.class, Item.class);
        ZStream<Item> all = ZStream.inserts(clock.stamp(events("events")))
                .union(DebeziumSteps.fromDump(DUMP, "shop.transaction")
                        .add(dumped)
                        .read(env, "dump", clock)
                        .rows(dumped))
                .union(DebeziumSteps.fromKafka(kafka, broker.topic("transaction", 1))
                        .add(live)
                        .read(env, "live", clock)
                        .rows(live)
                        .negate())
                .union(ZStream.constant(env, "constant", List.of(new Item(1, "a")), Types.POJO(Item.class)))
                .filter(item -> item.id() > 0)
                .distinct("distinct");
        ZStream<Item> top = all.join(all.delay("delay"))
                .on(Item::id, Item::id)
                .uid("join")
                .semi()
                .groupBy(Item::name)
                .uid("top")
                .top(1, Order.by(Item::id));
        read(top.map(Item::name)
                .groupAll()
                .uid("count")
                .aggregate(Aggregate.count(), (any, count) -> count, Types.LONG)
                .inStepOrder("order"));
        read(top.groupBy(Item::name).uid("changes").toChanges());
        Served served = Served.view("top", top, Columns.ofRecord(Item.class).key("name"));
        ViewTopic.of(kafka, broker.name("top")).write(served);
        try (ViewServer server = ViewServer.builder().port(0).start()) {
            server.serve(served);
            assertBuilds();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"files.sql", "topics.sql", "debezium.sql"})
    void scripts(String file) throws Exception {
        SqlScript script = SqlScript.parse(Files.readString(Path.of("src/test/resources/uids", file)));
        SqlJob job = script.in(env).kafka(kafka).divertUnreadable();
        try (ViewServer server = ViewServer.builder().port(0).start()) {
            for (SqlRelation relation : script.relations()) {
                server.serve(job.served(relation.name()));
            }
            job.writeTopics();
            job.late().ifPresent(this::read);
            job.rejected().ifPresent(this::read);
            assertBuilds();
        }
    }

    private static DebeziumTable<Integer, Item> customers() {
        return DebeziumTable.of("shop.public.customers", Integer.class, Item.class);
    }

    private static String pair(Item left, Item right) {
        return left.name() + right.name();
    }

    private DataStream<Item> events(String name) throws Exception {
        KafkaRows<Item> rows = KafkaInput.events(kafka, broker.topic(name, 1), JsonFormat.of(Item.class))
                .divertUnreadable()
                .uid(name)
                .read(env);
        read(rows.rejected());
        return rows.rows();
    }

    private void read(DataStream<?>... streams) {
        for (DataStream<?> stream : streams) {
            stream.sinkTo(new DiscardingSink<>()).uid("sink-" + sinks++);
        }
    }

    /** Flink names only the first operator that it refuses, so all of them are listed before it is asked. */
    private void assertBuilds() {
        assertThat(env.getTransformations())
                .filteredOn(step -> step instanceof PhysicalTransformation
                        && step.getUid() == null
                        && step.getUserProvidedNodeHash() == null)
                .extracting(Transformation::getName)
                .isEmpty();
        assertThat(env.getStreamGraph().getJobGraph().getNumberOfVertices()).isGreaterThan(3);
    }
}

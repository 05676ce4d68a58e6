package dev.braid.e2e.matrix;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.MultiEnrichment;
import dev.braid.join.MultiJoin;
import dev.braid.join.Pick;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.UnboundedJoin;
import dev.braid.join.WindowJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Every join in Java, on the topics of one format. All cells share two topics for their results. */
public final class JavaJoins {
    /** A result, and the cell that it is from. */
    public record Line(String cell, String result) {}

    private final StreamExecutionEnvironment env;
    private final Topics topics;
    private final KafkaCluster kafka;
    private final Format format;
    private final DataStream<Item> orders;
    private final DataStream<Item> payments;
    private final ChangelogTable<String, Item> customers;
    private final ChangelogTable<String, Item> accounts;

    private JavaJoins(StreamExecutionEnvironment env, Topics topics, Format format) {
        this.env = env;
        this.topics = topics;
        this.format = format;
        kafka = KafkaCluster.at(topics.address());
        orders = readStream(Input.ORDERS);
        payments = readStream(Input.PAYMENTS);
        customers = readTable(Input.CUSTOMERS);
        accounts = readTable(Input.ACCOUNTS);
    }

    static Run run(Topics topics, JobRun.Restart restart, Path folder) throws Exception {
        String events = topics.output("java-events", false);
        String tables = topics.output("java-tables", true);
        List<Cell> cells = new ArrayList<>();
        for (Format format : Format.values()) {
            for (Join join : Join.values()) {
                String name = name(format, join);
                cells.add(new Cell(
                        name,
                        join,
                        join.givesTable() ? tables : events,
                        join.givesTable(),
                        line -> name.equals(line.text("cell")) ? line.text("result") : null));
            }
        }
        return new JobRun(cells, env -> build(env, topics, events, tables), restart, folder);
    }

    private static void build(StreamExecutionEnvironment env, Topics topics, String eventTopic, String tableTopic) {
        List<DataStream<Line>> events = new ArrayList<>();
        List<DataStream<Change<String, Line>>> changes = new ArrayList<>();
        for (Format format : Format.values()) {
            JavaJoins joins = new JavaJoins(env, topics, format);
            for (Join join : Join.values()) {
                String name = name(format, join);
                if (join.givesTable()) {
                    changes.add(lines(name, joins.table(join, name)));
                } else {
                    events.add(joins.events(join, name).map(result -> new Line(name, result)));
                }
            }
        }
        KafkaCluster kafka = KafkaCluster.at(topics.address());
        KafkaOutput.events(kafka, eventTopic, JsonFormat.of(Line.class))
                .uid("events")
                .write(events.stream().reduce((some, more) -> some.union(more)).orElseThrow());
        KafkaOutput.table(kafka, tableTopic, new SimpleStringSchema(), JsonFormat.of(Line.class))
                .uid("tables")
                .write(changes.stream().reduce((some, more) -> some.union(more)).orElseThrow());
    }

    private DataStream<String> events(Join join, String uid) {
        return switch (join) {
            case INTERVAL_INNER -> interval(uid).inner(Item::pair).output();
            case INTERVAL_FULL -> interval(uid).full(Item::pair).output();
            case NEAREST ->
                interval(uid)
                        .pick(Pick.NEAREST)
                        .tieBreak((one, other) -> Integer.compare(one.id(), other.id()))
                        .left(Item::pair)
                        .output();
            case BUSINESS_TIME ->
                TemporalJoin.of(orders, customers)
                        .on(Item::owner)
                        .validAt(
                                order -> (long) order.id() - Join.IDS_BACK,
                                customer -> (long) customer.id(),
                                ChronoUnit.FOREVER.getDuration())
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case BY_COLUMN ->
                TemporalJoin.of(orders, accounts)
                        .onColumn(Item::owner, Item::owner)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case BY_RANGE ->
                TemporalJoin.of(orders, customers)
                        .inRange(Item::id, Item::id, customer -> customer.id() + Join.RANGE)
                        .copies(2)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case SEVERAL_TABLES -> severalTables(uid);
            case WINDOW_LEFT ->
                WindowJoin.of(orders, payments)
                        .on(Item::k, Item::k)
                        .size(Join.WINDOW)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case UNBOUNDED ->
                UnboundedJoin.of(orders, payments)
                        .on(Item::k, Item::k)
                        .keepForever()
                        .uid(uid)
                        .inner(Item::pair)
                        .output();
            case TEMPORAL ->
                TemporalJoin.of(orders, customers)
                        .on(Item::owner)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case TEMPORAL_DERIVED ->
                TemporalJoin.of(orders, owners(uid + "-table"))
                        .on(Item::owner)
                        .uid(uid)
                        .left((order, row) -> order.id() + "+" + (row == null ? "-" : row))
                        .output();
            case LOOKUP ->
                LookupJoin.of(orders, customers)
                        .on(Item::code)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            case BROADCAST ->
                LookupJoin.of(orders, customers)
                        .on(Item::code)
                        .broadcast(1_000)
                        .uid(uid)
                        .left(Item::pair)
                        .output();
            default -> throw new IllegalArgumentException(join + " gives a table");
        };
    }

    private ChangelogTable<?, String> table(Join join, String uid) {
        return switch (join) {
            case PRIMARY_KEY ->
                TableJoin.of(accounts, customers)
                        .onPrimaryKey()
                        .full(Item::pair)
                        .uid(uid);
            case FOREIGN_KEY -> owners(uid);
            case CHILDREN ->
                TableJoin.of(customers, accounts)
                        .onChildren(Item::owner)
                        .left((customer, owned) -> customer.id() + "+"
                                + owned.stream().map(Item::id).toList())
                        .uid(uid);
            case MULTI -> {
                MultiJoin<String> multi = MultiJoin.on(Types.STRING);
                MultiJoin.Input<Item> customer = multi.inner(customers);
                MultiJoin.Input<Item> owned = multi.inner(accounts, Item::owner);
                MultiJoin.Input<@Nullable Item> own = multi.left(accounts);
                yield multi.select(rows -> rows.get(customer).id() + "+" + Item.pair(rows.get(owned), rows.get(own)))
                        .uid(uid);
            }
            default -> throw new IllegalArgumentException(join + " gives events");
        };
    }

    private DataStream<String> severalTables(String uid) {
        MultiEnrichment<Item> enrich = MultiEnrichment.of(orders).uid(uid);
        var owner = enrich.left(facts ->
                TemporalJoin.of(facts, customers).on(row -> row.fact().owner()).uid(uid + "-owner"));
        var account = enrich.left(facts -> TemporalJoin.of(facts, accounts)
                .on(row -> row.get(owner) == null ? null : row.get(owner).owner())
                .uid(uid + "-account"));
        var coded = enrich.left(facts ->
                LookupJoin.of(facts, customers).on(row -> row.fact().code()).uid(uid + "-code"));
        return enrich.select(row -> row.fact().id() + "+" + Item.pair(row.get(owner), row.get(account)) + "+"
                        + Item.idOf(row.get(coded)))
                .output();
    }

    private IntervalJoin<Item, Item> interval(String uid) {
        return IntervalJoin.of(orders, payments)
                .on(Item::k, Item::k)
                .between(Join.BEFORE.negated(), Join.AFTER)
                .uid(uid);
    }

    private ChangelogTable<String, String> owners(String uid) {
        return TableJoin.of(accounts, customers)
                .onForeignKey(Item::owner)
                .left(Item::pair)
                .uid(uid);
    }

    private DataStream<Item> readStream(Input input) {
        String topic = topics.name(format, input);
        String uid = format + "-" + input;
        return format == Format.JSON
                ? KafkaInput.events(kafka, topic, JsonFormat.of(Item.class))
                        .uid(uid)
                        .read(env)
                        .rows()
                : DebeziumTable.of(topic, Integer.class, Item.class)
                        .read(env, uid, kafka)
                        .changes()
                        .map(Change::value, Types.POJO(Item.class));
    }

    private ChangelogTable<String, Item> readTable(Input input) {
        String topic = topics.name(format, input);
        String uid = format + "-" + input;
        TableBuilder<String, Item> table = format == Format.JSON
                ? ChangelogTable.fromChanges(
                        KafkaInput.table(kafka, topic, new SimpleStringSchema(), JsonFormat.of(Item.class))
                                .uid(uid + "-topic")
                                .read(env)
                                .rows())
                : DebeziumTable.of(topic, String.class, Item.class)
                        .read(env, uid + "-topic", kafka)
                        .table();
        return table.keepForever().uid(uid);
    }

    private static <K> DataStream<Change<String, Line>> lines(String name, ChangelogTable<K, String> table) {
        return table.changes()
                .map(
                        change -> change.isUpsert()
                                ? Change.upsert(name + " " + change.key(), new Line(name, change.value()))
                                : Change.delete(name + " " + change.key()),
                        Change.type(Types.STRING, Types.POJO(Line.class)));
    }

    private static String name(Format format, Join join) {
        return "java-" + format + "-" + join;
    }
}

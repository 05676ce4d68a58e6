package dev.braid.e2e.kafka;

import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.IntervalJoin;
import dev.braid.join.StateTakeover;
import dev.braid.view.Weighted;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the opening example of each page about scripts, and of the page on migrating, on the input that it shows. */
@Tag("long")
@SuppressWarnings("NullAway.Init") // JUnit fills the folder.
public class SqlManualTest {
    public record Order(String id, long cents) {}

    public record Payment(String orderId, String card) {}

    public record Receipt(Order order, Payment payment) {}

    @TempDir
    Path folder;

    @Test
    void theSqlPageSumsEachCustomersOrders() throws Exception {
        String text = scriptOnFiles("sql");
        StreamExecutionEnvironment env = LocalFlink.environment(2);

        SqlJob job = SqlScript.parse(text).in(env);
        DataStream<Weighted<SqlRow>> changes = job.view("spend").inStepOrder("spend-changes");

        Collected<Weighted<SqlRow>> spend = Collected.from(changes);
        Job.run(env);
        assertThat(rows(text, "spend", spend)).containsExactlyInAnyOrderElementsOf(shown("sql"));
    }

    @Test
    void theWindowsPageCountsEachHour() throws Exception {
        String text = scriptOnFiles("sql-windows");
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        var hourly = Collected.from(SqlScript.parse(text).in(env).view("hourly").stream());

        Job.run(env);

        assertThat(rows(text, "hourly", hourly)).containsExactlyInAnyOrderElementsOf(shown("sql-windows"));
    }

    /** The page's last event is three minutes behind, and the further one is seven. */
    @Test
    void aFilesRowMayBeBehindByItsDisorderAndAWindowsGrace() throws Exception {
        String text = scriptOnFiles("sql-windows").replace("'viewed_at'", "'viewed_at', DISORDER='1 MINUTE'");
        Path file = folder.resolve("pageviews.csv");
        Files.writeString(file, Files.readString(file) + "home,2026-03-01T09:55:00Z\n");
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        SqlJob job = SqlScript.parse(text).in(env).stepSize(1);
        var hourly = Collected.from(job.view("hourly").stream());
        Collected<JsonRecord> late = Collected.from(job.late().orElseThrow());

        Job.run(env);

        assertThat(rows(text, "hourly", hourly)).containsExactlyInAnyOrderElementsOf(shown("sql-windows"));
        assertThat(late.rows()).singleElement().asString().contains("09:55");
    }

    @Test
    void theFunctionsPageTakesOrdersApart() throws Exception {
        SqlScript script = SqlScript.parse(scriptOnFiles("sql-functions"));
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        var printed = Collected.from(
                script.in(env).stream("query1").map(script.relation("query1").toJson(), JsonRecord.TYPE));

        Job.run(env);

        assertThat(printed.rows()).map(JsonRecord::toString).isEqualTo(shown("sql-functions"));
    }

    @Test
    void theStatementsPageWritesTheWarmReading() throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        String text = blocks("sql-statements", "sql").get(0);
        SqlScript.parse(text).in(env).kafka(KAFKA).bounded().writeTopics();

        Job.run(env);

        var readings = BROKER.committed("readings");
        assertThat(readings).hasSize(2);
        assertThat(BROKER.committed("HOT")).singleElement().satisfies(hot -> {
            assertThat(new String(hot.key(), UTF_8)).isEqualTo("s-1");
            assertThat(hot.timestamp()).isEqualTo(readings.get(0).timestamp());
        });
        assertThat(BROKER.values("HOT")).isEqualTo(shown("sql-statements"));
    }

    @Test
    void theChangesPageFillsAViewOfOrdersThatKafkaHasDeleted() throws Exception {
        String topic = BROKER.topic("orders", 1);
        List<String> statements = blocks("sql-changes", "sql");
        String first = statements.get(0).replace("'orders'", "'" + topic + "'")
                + "INSERT INTO orders VALUES (1, 'Ann', 400), (2, 'Ann', 1500), (3, 'Ann', 2000);";
        StreamExecutionEnvironment before = LocalFlink.environment(1);
        var spend = Collected.from(SqlScript.parse(first).in(before).kafka(KAFKA).view("spend").stream());
        String savepoint;
        try (Job job = Job.start(before)) {
            job.await("the total", () -> rows(first, "spend", spend).toString().contains("3900"));
            savepoint = job.stop(folder);
        }
        BROKER.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();

        String second = first + statements.get(1);
        StreamExecutionEnvironment after = restoring(savepoint);
        SqlJob changed = SqlScript.parse(second).in(after).kafka(KAFKA);
        Collected.from(changed.view("spend").stream());
        var big = Collected.from(changed.view("big_orders").stream());
        try (Job job = Job.start(after.getStreamGraph())) {
            job.await("the new view", () -> !big.rows().isEmpty());
        }

        assertThat(rows(second, "big_orders", big)).isEqualTo(shown("sql-changes"));
    }

    @Test
    void theMigratingPagePairsAnOrderThatFlinksJoinHadRead() throws Exception {
        String orderTopic = BROKER.topic("orders", 1);
        String paymentTopic = BROKER.topic("payments", 1);
        BROKER.send(orderTopic, null, "o1");
        StreamExecutionEnvironment old = LocalFlink.environment(1);
        DataStream<Order> orders = orders(old, orderTopic);
        Collected<Order> read = Collected.from(orders);
        Collected.from(onFlink(orders, payments(old, paymentTopic)));
        String savepoint;
        try (Job job = Job.start(old)) {
            job.await("the order", () -> !read.rows().isEmpty());
            savepoint = job.stop(folder);
        }
        BROKER.send(paymentTopic, null, "o1");

        StreamExecutionEnvironment env = restoring(savepoint);
        Collected<Receipt> receipts = Collected.from(onBraid(orders(env, orderTopic), payments(env, paymentTopic)));
        StateTakeover.prepare(env);
        try (Job job = Job.start(env.getStreamGraph())) {
            job.await("the receipt", () -> !receipts.rows().isEmpty());
        }

        assertThat(receipts.rows())
                .map(Receipt::toString)
                .containsExactly(blocks("migrating", "text").get(0).strip());
    }

    private static DataStream<Receipt> onFlink(DataStream<Order> orders, DataStream<Payment> payments) {
        DataStream<Receipt> receipts = orders.keyBy(Order::id)
                .intervalJoin(payments.keyBy(Payment::orderId))
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .process(new ToReceipt())
                .uid("receipts");
        return receipts;
    }

    private static DataStream<Receipt> onBraid(DataStream<Order> orders, DataStream<Payment> payments) {
        DataStream<Receipt> receipts = IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .uid("receipts")
                .inner(Receipt::new)
                .output();
        return receipts;
    }

    private static final class ToReceipt extends ProcessJoinFunction<Order, Payment, Receipt> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(Order order, Payment payment, Context context, Collector<Receipt> out) {
            out.collect(new Receipt(order, payment));
        }
    }

    private static DataStream<Order> orders(StreamExecutionEnvironment env, String topic) {
        return ids(env, topic).map(id -> new Order(id, 1250));
    }

    private static DataStream<Payment> payments(StreamExecutionEnvironment env, String topic) {
        return ids(env, topic).map(id -> new Payment(id, "visa"));
    }

    private static DataStream<String> ids(StreamExecutionEnvironment env, String topic) {
        return Topics.events(topic)
                .waitForQuietPartitions()
                .uid(topic)
                .read(env)
                .rows();
    }

    private static StreamExecutionEnvironment restoring(String savepoint) {
        return LocalFlink.environment(2, new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
    }

    /** The page's first script. The files that it names, in order, hold the page's blocks of CSV or JSON lines. */
    private String scriptOnFiles(String page) throws IOException {
        String text = blocks(page, "sql").get(0);
        Iterator<String> contents = blocks(page, "(?:csv|jsonl)").iterator();
        for (SqlRelation relation : SqlScript.parse(text).relations()) {
            if (relation.path().isPresent()) {
                Path file = Files.writeString(folder.resolve(relation.path().get()), contents.next());
                text = text.replace("'" + relation.path().get() + "'", "'" + file + "'");
            }
        }
        return text;
    }

    /** The rows that a view's changes add up to, as the command prints them. */
    private static List<String> rows(String text, String view, Collected<Weighted<SqlRow>> changes) throws Exception {
        Map<SqlRow, Long> weights = new LinkedHashMap<>();
        changes.rows().forEach(change -> weights.merge(change.row(), change.weight(), Long::sum));
        var json = SqlScript.parse(text).relation(view).toJson();
        List<String> rows = new ArrayList<>();
        for (Map.Entry<SqlRow, Long> row : weights.entrySet()) {
            rows.addAll(Collections.nCopies(
                    Math.toIntExact(row.getValue()), json.map(row.getKey()).toString()));
        }
        return rows;
    }

    private static List<String> shown(String page) throws IOException {
        return blocks(page, "json").get(0).lines().toList();
    }

    private static List<String> blocks(String page, String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("..", "docs", page + ".md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}

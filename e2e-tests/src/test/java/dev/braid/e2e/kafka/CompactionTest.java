package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.EnrichmentResult;
import dev.braid.join.TemporalJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Temporal joins on topics that the broker has compacted. Key a was set at 10 and at 30, and key b created at 30. */
public class CompactionTest {
    public record Row(String id, String name) {}

    private static String plain;
    private static String debezium;
    private static String facts;

    private final StreamExecutionEnvironment env = LocalFlink.environment(2);

    @BeforeAll
    static void compact() throws Exception {
        Map<String, String> eager =
                Map.of("cleanup.policy", "compact", "segment.ms", "1000", "min.cleanable.dirty.ratio", "0");
        plain = BROKER.create(BROKER.name("table"), 1, eager);
        debezium = BROKER.create(BROKER.name("debezium"), 1, eager);
        BROKER.send(List.of(record(plain, 0, 10L, "a", "old"), change("c", 10, "a", "old")));
        BROKER.send(List.of(record(plain, 0, 30L, "a", "new"), change("u", 30, "a", "new")));
        BROKER.send(change("c", 30, "b", "first"));
        // A much later record starts a new segment, which frees the first for compaction.
        BROKER.send(List.of(record(plain, 0, 9000L, "z", "z"), change("c", 9000, "z", "z")));
        Await.until(
                "compaction",
                () -> BROKER.committed(plain).size() == 2
                        && BROKER.committed(debezium).size() == 3);
        facts = BROKER.topic("facts", 1);
        BROKER.send(List.of(
                record(facts, 0, 20L, null, "a"), record(facts, 0, 20L, null, "b"), record(facts, 0, 40L, null, "a")));
    }

    @Test
    void aFactOlderThanItsKeysOldestRecordStopsTheJob() throws Exception {
        Collected.from(join(fold(Topics.table(plain))).output());

        assertThat(Topics.stopOf(Job.start(env)))
                .contains("older than its key's oldest record", "1970-01-01T00:00:00.030Z", "loadAsSnapshot()");
    }

    @Test
    void theLateOutputTakesItAndARowThatWasCreatedLaterIsAPlainMiss() throws Exception {
        var table = DebeziumTable.of(debezium, String.class, Row.class)
                .read(env, "table", KAFKA)
                .table()
                .keepForever()
                .uid("rows");
        var joined = join(table.mapValues(Row::name).uid("names"));
        var results = Collected.from(joined.output());
        var late = Collected.from(joined.late());

        try (Job job = Job.start(env)) {
            job.await("every fact", () -> results.rows().size() + late.rows().size() == 3);
        }
        assertThat(results.rows()).containsExactlyInAnyOrder("b=null", "a=new");
        assertThat(late.arrivals()).singleElement().matches(fact -> fact.row().equals("a") && fact.time() == 20);
    }

    @Test
    void aSnapshotAnswersIt() throws Exception {
        var results =
                Collected.from(join(fold(Topics.table(plain).loadAsSnapshot())).output());

        try (Job job = Job.start(env)) {
            job.await("every fact", () -> results.rows().size() == 3);
        }
        assertThat(results.rows()).containsExactlyInAnyOrder("a=new", "b=null", "a=new");
    }

    private ChangelogTable<String, String> fold(KafkaInput<Change<String, String>> input) {
        return ChangelogTable.fromChanges(input.read(env).rows()).keepForever().uid("rows");
    }

    private EnrichmentResult<String, String> join(ChangelogTable<String, String> table) {
        return TemporalJoin.of(Topics.events(facts).read(env).rows(), table)
                .on((String fact) -> fact)
                .uid("join")
                .left((String fact, String row) -> fact + "=" + row);
    }

    private static ProducerRecord<byte[], byte[]> change(String op, long time, String id, String name) {
        return Topics.debezium(debezium, op, time, id, name);
    }
}

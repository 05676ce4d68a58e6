package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.LookupJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** After a restart, a lookup does not answer from the table as the checkpoint left it. */
class CatchUpTest {
    private static final int CUSTOMERS = 300;

    private String customers;
    private String payments;

    @Test
    void factsWaitForTheRowsThatWereWrittenWhileTheJobWasDown(@TempDir Path folder) throws Exception {
        customers = BROKER.compactedTopic("customers", 2);
        payments = BROKER.topic("payments", 2);
        BROKER.send(customers, "c0", "c0");
        BROKER.send(payments, null, "c0");
        var env = LocalFlink.environment(2);
        var before = lookups(env);
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the first results", () -> before.rows().size() == 3);
            savepoint = job.stop(folder);
        }

        BROKER.send(IntStream.rangeClosed(1, CUSTOMERS)
                .mapToObj(i -> record(customers, null, null, "c" + i, "c" + i))
                .toList());
        BROKER.send(payments, null, "c" + CUSTOMERS);
        env = LocalFlink.environment(2);
        var after = lookups(env);
        try (Job job = Job.resume(env, savepoint)) {
            job.await("the backlog's results", () -> after.rows().size() == 3);
            savepoint = job.stop(folder);
        }
        assertThat(after.rows()).containsExactlyInAnyOrder("direct c300", "broadcast c300", "derived c300");

        BROKER.send(payments, null, "c1");
        env = LocalFlink.environment(1);
        var last = lookups(env);
        try (Job job = Job.resume(env, savepoint)) {
            job.await("results with no backlog in the table", () -> last.rows().size() == 3);
        }
        assertThat(last.rows()).allMatch(row -> row.endsWith(" c1"));
    }

    /** The table is slow to read, so a fact that did not wait would overtake its row. */
    private Collected<String> lookups(StreamExecutionEnvironment env) {
        DataStream<Change<String, String>> changes = Topics.table(customers)
                .read(env)
                .rows()
                .filter(change -> {
                    Thread.sleep(5);
                    return true;
                });
        var table = ChangelogTable.fromChanges(changes).keepForever().uid("customers");
        var derived = table.rekey(row -> row, Types.STRING).uid("derived");
        DataStream<String> facts = Topics.events(payments).read(env).rows();
        return Collected.from(List.of(
                        named("direct", LookupJoin.of(facts, table)),
                        named("broadcast", LookupJoin.of(facts, table).broadcast(1_000)),
                        named("derived", LookupJoin.of(facts, derived)))
                .stream()
                .reduce((some, more) -> some.union(more))
                .orElseThrow());
    }

    private static DataStream<String> named(String name, LookupJoin<String, String, String> join) {
        return join.on(fact -> fact)
                .uid(name + "-lookup")
                .left((fact, row) -> name + " " + row)
                .output();
    }
}

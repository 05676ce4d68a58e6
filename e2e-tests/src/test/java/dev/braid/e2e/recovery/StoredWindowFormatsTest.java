package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.LEFT;

import dev.braid.common.OperatorIds;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Windows, nested values and ksqlDB's aggregates go on from a stored savepoint, and through crashes. */
class StoredWindowFormatsTest {
    private static final String SAVEPOINT = "sql-windows.gz";
    private static final int GAP = 70;
    private static final String SCRIPT = """
            CREATE STREAM events (id INT, k VARCHAR);
            CREATE TABLE hops AS SELECT k, WINDOWSTART, COLLECT_LIST(id) AS ids, MAX(id) AS most FROM events
              WINDOW HOPPING (SIZE 400 MILLISECONDS, ADVANCE BY 200 MILLISECONDS, GRACE PERIOD 0 SECONDS) GROUP BY k;
            CREATE TABLE sessions AS SELECT k, WINDOWSTART, TOPK(id, 1) AS most, COUNT(DISTINCT id) AS n,
              VAR_POP(id - id) AS zero
              FROM events WINDOW SESSION (70 MILLISECONDS) GROUP BY k EMIT FINAL;
            CREATE TABLE newest AS SELECT k, LATEST_BY_OFFSET(STRUCT(id := id, ids := MAP(k := id))) AS last_
              FROM events GROUP BY k;
            """;
    private static final List<Pipeline> PIPELINES = List.of(new Pipeline(
            "windows", StoredWindowFormatsTest::build, Pipeline.counted("windows", StoredWindowFormatsTest::oracle)));

    @TempDir
    Path folder;

    static Stream<Path> stored() throws IOException {
        return Savepoints.alsoOfFlink120().stream()
                .map(saved -> saved.resolve(SAVEPOINT))
                .filter(Files::exists);
    }

    @ParameterizedTest
    @MethodSource("stored")
    @Tag("long")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        new Relay(PIPELINES, folder, Savepoints.unpack(saved, folder)).finish(2, "rocksdb explicit-uids");
    }

    @Test
    @Tag("long")
    void aCrashAndARescaleChangeNothing() throws Exception {
        Relay relay = new Relay(PIPELINES, folder, null);
        relay.run(1_500, 2, "rocksdb starved", Relay.Handover.NATIVE);
        relay.finish(3, "rocksdb");
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        Savepoints.pack(new Relay(PIPELINES, folder, null).run(900, 1, "rocksdb", Relay.Handover.CANONICAL), SAVEPOINT);
    }

    private static DataStream<Transcript.Line> build(Pipeline.Inputs in) {
        // The relay waits for every input, and Flink runs none that nothing reads.
        in.streams()
                .forEach(input -> input.sinkTo(new DiscardingSink<>())
                        .uid("unread-" + in.streams().indexOf(input)));
        DataStream<SqlRow> events = OperatorIds.stateless(in.get(LEFT).map(StoredWindowFormatsTest::row, SqlRow.TYPE))
                .setParallelism(1);
        SqlJob job = SqlScript.parse(SCRIPT)
                .in(events.getExecutionEnvironment())
                .stepSize(40)
                .supply("events", events);
        return OperatorIds.stateless(job.view("hops")
                .union(job.view("sessions"))
                .union(job.view("newest"))
                .inStepOrder("windows-order")
                .map(change -> new Transcript.Line("windows " + change.row(), null, change.weight()), Pipeline.LINE));
    }

    /** The relay's fault strikes here. */
    private static SqlRow row(Entry entry) {
        Controls.join(entry, null);
        return SqlRow.of(entry.id(), entry.key());
    }

    private static Stream<String> oracle(List<Entry> all) {
        List<Object> rows = new ArrayList<>();
        Entry.of(all, LEFT).stream().collect(Collectors.groupingBy(Entry::key)).forEach((key, events) -> {
            for (long start = -400; start < all.size(); start += 200) {
                List<Integer> ids = between(events, start, start + 399);
                if (!ids.isEmpty()) {
                    rows.add(List.of(key, start, ids, Collections.max(ids), start + 400));
                }
            }
            long[] times = events.stream().mapToLong(Entry::time).sorted().toArray();
            for (int first = 0, last = 0; last < times.length; last++) {
                if (last + 1 == times.length || times[last + 1] - times[last] > GAP) {
                    List<Integer> ids = between(events, times[first], times[last]);
                    rows.add(List.of(key, times[first], List.of(Collections.max(ids)), ids.size(), 0.0, times[last]));
                    first = last + 1;
                }
            }
            int newest = events.get(events.size() - 1).id();
            rows.add(List.of(key, List.of(newest, Map.of(key, newest))));
        });
        return rows.stream().map(Object::toString);
    }

    private static List<Integer> between(List<Entry> events, long first, long last) {
        return events.stream()
                .filter(event -> event.time() >= first && event.time() <= last)
                .map(Entry::id)
                .toList();
    }
}

package dev.braid.e2e.takeover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.e2e.Await;
import dev.braid.e2e.Job;
import dev.braid.e2e.takeover.MovingJob.Event;
import dev.braid.e2e.takeover.MovingJob.Middle;
import dev.braid.join.CoProcessJoin;
import dev.braid.join.IntervalJoin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stock job is stopped with a savepoint and resumed on Braid, beside one that never stops. */
@Tag("long")
@SuppressWarnings("NullAway.Init") // JUnit fills the folder.
class StateTakeoverTest {
    private static final Duration BEFORE = Duration.ofMillis(-300);
    private static final Duration AFTER = Duration.ofMillis(700);
    private static final Duration LONG_TTL = Duration.ofDays(1);

    @TempDir
    Path folder;

    @Test
    void anIntervalJoinWithoutAUidMovesUnderLoad() throws Exception {
        movesUnderLoad(
                StateTakeoverTest::stockPairs,
                (left, right) -> braidPairs(left, right, "pairs"),
                StateTakeoverTest::pairsByNestedLoop);
    }

    @Test
    void aFunctionWithEveryKindOfStateMovesUnderLoad() throws Exception {
        movesUnderLoad(
                (left, right) -> stockFunction(left, right, LONG_TTL).uid("function"),
                (left, right) -> braidFunction(left, right, new EveryState(LONG_TTL)),
                StateTakeoverTest::linesOfFunction);
    }

    /** The new job is stopped too, and resumed from its own savepoint with the call still in it. */
    private void movesUnderLoad(Middle stock, Middle braid, ToLongFunction<MovingJob> lines) throws Exception {
        MovingJob jobs = new MovingJob("rocksdb");
        String steadyOutput = MovingJob.newOutput();
        String movedOutput = MovingJob.newOutput();
        try (Job steady = jobs.start(stock, steadyOutput)) {
            String savepoint;
            try (Job old = jobs.start(stock, movedOutput)) {
                old.awaitRunning();
                jobs.send(3000);
                savepoint = underLoad(jobs, old);
            }
            try (Job moved = jobs.takeOver(braid, movedOutput, 3, savepoint)) {
                moved.awaitRunning();
                savepoint = underLoad(jobs, moved);
            }
            try (Job again = jobs.takeOver(braid, movedOutput, 1, savepoint)) {
                jobs.closeTime();
                long expected = lines.applyAsLong(jobs);
                assertThat(outputOf(again, movedOutput, expected))
                        .hasSize((int) expected)
                        .isEqualTo(outputOf(steady, steadyOutput, expected));
            }
        }
    }

    /** Stops the job while rows keep coming. */
    private String underLoad(MovingJob jobs, Job job) throws Exception {
        AtomicBoolean stopped = new AtomicBoolean();
        var load = new FutureTask<>(() -> {
            while (!stopped.get()) {
                jobs.send(40);
                Thread.sleep(30);
            }
            return true;
        });
        new Thread(load, "load").start();
        try {
            job.awaitCheckpoints(3);
            return job.stop(folder);
        } finally {
            stopped.set(true);
            load.get();
        }
    }

    @Test
    void anEntryKeepsItsAge() throws Exception {
        Duration ttl = Duration.ofSeconds(5);
        MovingJob jobs = new MovingJob("hashmap");
        String output = MovingJob.newOutput();
        jobs.send(200);
        String savepoint;
        long written;
        try (Job old = jobs.start((left, right) -> stockFunction(left, right, ttl), output)) {
            outputOf(old, output, keys(jobs));
            savepoint = old.stop(folder);
            written = System.currentTimeMillis();
        }
        assertThatThrownBy(() -> runToFailure(jobs.takeOver(
                        (left, right) -> braidFunction(left, right, new Forgetful()), output, 1, savepoint)))
                .hasStackTraceContaining("which the function does not ask for in open");
        Await.until("the TTL to pass", () -> System.currentTimeMillis() > written + ttl.toMillis());
        jobs.closeTime();

        // The further operator moves the sink, which is then found by its name.
        Middle longer =
                (left, right) -> braidFunction(left, right, new EveryState(ttl)).filter(line -> true);
        try (Job moved = jobs.takeOver(longer, output, 2, savepoint)) {
            List<String> lines = outputOf(moved, output, linesOfFunction(jobs));
            assertThat(lines)
                    .filteredOn(line -> line.startsWith("ageing"))
                    .isNotEmpty()
                    .allMatch(line -> line.endsWith(" null null null []"));
            assertThat(lines)
                    .filteredOn(line -> line.startsWith("kept"))
                    .isNotEmpty()
                    .noneMatch(line -> line.contains("null"));
        }
    }

    @Test
    void whatCannotBeCarriedOverIsRefused() throws Exception {
        MovingJob jobs = new MovingJob("rocksdb");
        String output = MovingJob.newOutput();
        Middle stock = (left, right) -> stockPairs(left, right).uid("pairs");
        Middle braid = (left, right) -> braidPairs(left, right, "pairs");
        jobs.send(300);
        String savepoint;
        try (Job old = jobs.start(stock, output)) {
            outputOf(old, output, pairsByNestedLoop(jobs));
            savepoint = old.stop(folder);
        }

        assertThatThrownBy(() -> runToFailure(jobs.resumeUnprepared(braid, output, savepoint)))
                .hasStackTraceContaining("StateTakeover.prepare(env)");
        assertThatThrownBy(() -> jobs.takeOver((left, right) -> braidPairs(left, right, "other"), output, 2, savepoint))
                .hasMessageContaining("no operator for the state of \"Interval Join\" (uid pairs)");
        Middle outer = (left, right) -> bounded(left, right)
                .on(Event::key, Event::key)
                .uid("pairs")
                .left((one, other) -> one + " " + other)
                .output();
        assertThatThrownBy(() -> jobs.takeOver(outer, output, 2, savepoint))
                .hasMessageContaining("only an inner IntervalJoin");
        Middle rekeyed = (left, right) -> bounded(left, right)
                .on(row -> row.key() + "!", row -> row.key() + "!")
                .uid("pairs")
                .inner(StateTakeoverTest::pair)
                .output();
        assertThatThrownBy(() -> runToFailure(jobs.takeOver(rekeyed, output, 1, savepoint)))
                .hasStackTraceContaining("Use the old job's key selectors");

        String nativeSavepoint;
        try (Job back = jobs.resumeUnprepared(stock, output, savepoint)) {
            back.awaitCheckpoints(1);
            nativeSavepoint = back.stop(folder, false, SavepointFormatType.NATIVE);
        }
        assertThatThrownBy(() -> jobs.takeOver(braid, output, 2, nativeSavepoint))
                .hasMessageContaining("--type canonical");
    }

    private static void runToFailure(Job job) throws Exception {
        try (job) {
            job.awaitEnd();
        }
    }

    /** The committed lines, a little after there were so many, so that any doubles show. */
    private static List<String> outputOf(Job job, String output, long lines) throws Exception {
        job.await(lines + " lines", () -> MovingJob.committed(output).size() >= lines);
        job.awaitCheckpoints(2);
        return MovingJob.committed(output);
    }

    private static long pairsByNestedLoop(MovingJob jobs) {
        long pairs = 0;
        for (Event left : jobs.lefts) {
            for (Event right : jobs.rights) {
                long gap = right.time() - left.time();
                if (gap >= BEFORE.toMillis()
                        && gap <= AFTER.toMillis()
                        && left.key().equals(right.key())) {
                    pairs++;
                }
            }
        }
        return pairs;
    }

    private static long linesOfFunction(MovingJob jobs) {
        return jobs.lefts.size() + jobs.rights.size() + EveryState.LINES_PER_KEY * keys(jobs);
    }

    private static long keys(MovingJob jobs) {
        return Stream.concat(jobs.lefts.stream(), jobs.rights.stream())
                .map(Event::key)
                .distinct()
                .count();
    }

    private static String pair(Event left, Event right) {
        return left + " " + right;
    }

    private static SingleOutputStreamOperator<String> stockPairs(DataStream<Event> left, DataStream<Event> right) {
        return left.keyBy(Event::key)
                .intervalJoin(right.keyBy(Event::key))
                .between(BEFORE, AFTER)
                .process(new StockPairs());
    }

    private static IntervalJoin<Event, Event> bounded(DataStream<Event> left, DataStream<Event> right) {
        return IntervalJoin.of(left, right).between(BEFORE, AFTER);
    }

    private static DataStream<String> braidPairs(DataStream<Event> left, DataStream<Event> right, String uid) {
        return bounded(left, right)
                .on(Event::key, Event::key)
                .uid(uid)
                .inner(StateTakeoverTest::pair)
                .output();
    }

    private static SingleOutputStreamOperator<String> stockFunction(
            DataStream<Event> left, DataStream<Event> right, Duration ttl) {
        return left.keyBy(Event::key).connect(right.keyBy(Event::key)).process(new EveryState(ttl));
    }

    private static DataStream<String> braidFunction(
            DataStream<Event> left,
            DataStream<Event> right,
            KeyedCoProcessFunction<String, Event, Event, String> function) {
        return CoProcessJoin.of(left, right)
                .on(Event::key, Event::key)
                .uid("function")
                .process(function)
                .output();
    }

    private static final class StockPairs extends ProcessJoinFunction<Event, Event, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(Event left, Event right, Context context, Collector<String> out) {
            out.collect(pair(left, right));
        }
    }

    /** Declares no state. */
    private static final class Forgetful extends KeyedCoProcessFunction<String, Event, Event, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement1(Event row, Context context, Collector<String> out) {}

        @Override
        public void processElement2(Event row, Context context, Collector<String> out) {}
    }
}

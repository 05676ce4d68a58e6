package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A script on the test driver and its own clock, whose views can change at a restore. It has the tables {@code t} and
 * {@code u}, which are held as those of topics are; the table {@code log}, which has no key;
 * and the stream {@code e}.
 */
final class ChangingJob implements AutoCloseable {
    static final String COLUMNS = "(id INT PRIMARY KEY, k INT, n INT)";

    private static final long TICK_MILLIS = 100;
    private static final Inlet<Weighted<SqlRow>> UNIT = new Inlet<>("one row", Weighted.type(SqlRow.TYPE));

    final PipelineDriver driver;

    private final Map<String, Inlet<Change<Integer, SqlRow>>> tables = new LinkedHashMap<>();
    private final Inlet<SqlRow> events = new Inlet<>("e", SqlRow.TYPE);
    private final Inlet<SqlRow> log = new Inlet<>("log", SqlRow.TYPE);
    private final Map<String, Shown> shown = new LinkedHashMap<>();
    private Map<String, String> views;
    private int outlets;
    private long now;

    /** What one version of a view has shown. */
    final class Shown {
        final String query;

        /** The step that was open when it was added. */
        final long firstStep;

        private final Outlet<Weighted<SqlRow>> outlet = new Outlet<>("view " + outlets++);
        private final NavigableMap<Long, List<Weighted<SqlRow>>> waiting = new TreeMap<>();
        private final Map<SqlRow, Long> weights = new HashMap<>();
        private long closed;

        private Shown(String query, long firstStep) {
            this.query = query;
            this.firstStep = firstStep;
            this.closed = firstStep - 1;
        }

        /** The whole view after each step that has closed since the last call. */
        Map<Long, List<SqlRow>> newSteps() {
            for (Emitted<Weighted<SqlRow>> change : driver.take(outlet)) {
                assertThat(change.timestamp()).as("a step of " + query).isGreaterThan(closed);
                waiting.computeIfAbsent(change.timestamp(), step -> new ArrayList<>())
                        .add(change.value());
            }
            long watermark = driver.outputWatermark(outlet);
            assertThat(watermark == Long.MIN_VALUE || watermark >= firstStep)
                    .as("%s, added in step %d, shows step %d", query, firstStep, watermark)
                    .isTrue();
            Map<Long, List<SqlRow>> steps = new TreeMap<>();
            while (closed < watermark) {
                for (Weighted<SqlRow> change :
                        Objects.requireNonNullElse(waiting.remove(++closed), List.<Weighted<SqlRow>>of())) {
                    weights.merge(change.row(), change.weight(), (held, more) -> held + more == 0 ? null : held + more);
                }
                steps.put(closed, sum());
            }
            return steps;
        }

        long closed() {
            return closed;
        }

        private List<SqlRow> sum() {
            List<SqlRow> rows = new ArrayList<>();
            weights.forEach((row, weight) -> rows.addAll(Collections.nCopies(Math.toIntExact(weight), row)));
            return rows;
        }
    }

    /** The views are by name, and each may read those before it. What {@code load} sends is in the first step. */
    ChangingJob(Map<String, String> views, DriverOptions options, Consumer<ChangingJob> load) {
        addTable("t");
        addTable("u");
        plan(views, ZStream.FIRST_STEP);
        this.views = views;
        driver = PipelineDriver.start(
                options.restoreBetweenInputs(false)
                        .set(PipelineOptions.MAX_PARALLELISM, 6)
                        .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true),
                this::define);
        load.accept(this);
        tables.keySet().forEach(this::loaded);
    }

    /** It is in the job from the next change on. */
    void addTable(String name) {
        tables.put(name, new Inlet<>(name, Change.type(Types.INT, SqlRow.TYPE)));
    }

    void loaded(String table) {
        driver.watermark(tables.get(table), 0);
    }

    void change(Map<String, String> next, int parallelism) {
        plan(next, openStep());
        views = next;
        driver.restore(options -> options.parallelism(parallelism));
    }

    /** A null row deletes. */
    void put(String table, int id, @Nullable SqlRow row) {
        driver.sendUntimed(tables.get(table), row == null ? Change.delete(id) : Change.upsert(id, row));
    }

    void event(SqlRow row) {
        driver.sendUntimed(events, row);
    }

    void log(SqlRow row) {
        driver.sendUntimed(log, row);
    }

    /** What a constant's source does when it is new. */
    void sendConstants() {
        driver.send(UNIT, Weighted.of(SqlRow.of(), 1), ZStream.FIRST_STEP);
        driver.watermark(UNIT, Long.MAX_VALUE - 1);
    }

    void tick() {
        now += TICK_MILLIS;
        driver.processingTime(now);
    }

    long openStep() {
        return driver.metric("sql-clock", "braid.step").get(0);
    }

    Map<String, Shown> shown() {
        return shown;
    }

    /** As of its last closed step, which it must have. */
    List<SqlRow> rows(String view) {
        assertThat(isShown(view)).as(view + " is shown").isTrue();
        return shown.get(view).sum();
    }

    boolean isShown(String view) {
        Shown one = shown.get(view);
        one.newSteps();
        return one.closed >= one.firstStep;
    }

    /** A view changes with its text, and with any view that it names. */
    private void plan(Map<String, String> next, long step) {
        shown.keySet().retainAll(next.keySet());
        List<String> changed = new ArrayList<>();
        next.forEach((name, query) -> {
            Shown old = shown.get(name);
            if (old == null || !old.query.equals(query) || changed.stream().anyMatch(query::contains)) {
                changed.add(name);
                shown.put(name, new Shown(query, step));
            }
        });
    }

    private void define(Wiring wiring) {
        StringBuilder script = new StringBuilder("CREATE STREAM e (k INT, n INT); CREATE TABLE log (k INT, n INT);");
        tables.keySet().forEach(table -> script.append("CREATE TABLE " + table + COLUMNS + ";"));
        views.forEach((name, query) -> script.append("CREATE MATERIALIZED VIEW " + name + " AS " + query + ";"));
        DataStream<Weighted<SqlRow>> unit = wiring.input(UNIT);
        SqlJob job = SqlScript.parse(script.toString()).in(unit.getExecutionEnvironment());
        job.supplyUnit(ZStream.of(unit));
        job.supply("e", wiring.input(events));
        job.supply("log", ZStream.inserts(job.clock().stamp(wiring.input(log))));
        tables.forEach((name, inlet) -> job.supply(
                name,
                ZStream.fromChanges(job.clock().stampTable(wiring.input(inlet))).uid("sql-" + name + "-rows")));
        shown.forEach((name, view) -> wiring.output(view.outlet, job.view(name).stream()));
    }

    @Override
    public void close() {
        driver.close();
    }
}

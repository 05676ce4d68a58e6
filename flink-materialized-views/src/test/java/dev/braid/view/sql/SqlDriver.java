package dev.braid.view.sql;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Runs a script's views on the real operators, with its declared tables fed step by step. */
final class SqlDriver implements AutoCloseable {
    private static final Inlet<Weighted<SqlRow>> UNIT = new Inlet<>("one row", Weighted.type(SqlRow.TYPE));

    final SqlScript script;
    final PipelineDriver job;

    private final Map<String, Inlet<Weighted<SqlRow>>> tables = new LinkedHashMap<>();
    private final Map<String, Map<SqlRow, Long>> contents = new HashMap<>();
    private long step = ZStream.FIRST_STEP;

    SqlDriver(String text, DriverOptions options) {
        this(SqlScript.parse(text), options);
    }

    SqlDriver(SqlScript script, DriverOptions options) {
        this.script = script;
        this.job = PipelineDriver.start(options.restoreBetweenInputs(false), wiring -> define(script, wiring));
        job.send(UNIT, Weighted.of(SqlRow.of(), 1), step);
    }

    void define(SqlScript sql, Wiring wiring) {
        DataStream<Weighted<SqlRow>> unit = wiring.input(UNIT);
        SqlJob added = sql.in(unit.getExecutionEnvironment());
        wiring.output(outlet("of one row"), unit);
        added.supplyUnit(ZStream.of(unit));
        for (SqlRelation table : sql.relations()) {
            if (!table.isDerived()) {
                var inlet = tables.computeIfAbsent(table.name(), name -> new Inlet<>(name, Weighted.type(SqlRow.TYPE)));
                DataStream<Weighted<SqlRow>> rows = wiring.input(inlet);
                // The driver leaves out an input that nothing reads.
                wiring.output(outlet("of " + table.name()), rows);
                added.supply(table.name(), ZStream.of(rows));
            }
        }
        for (SqlRelation view : sql.relations()) {
            if (view.isDerived()) {
                wiring.output(outlet(view.name()), added.view(view.name()).stream());
            }
        }
    }

    void change(String table, SqlRow row, long weight) {
        job.send(tables.get(table), Weighted.of(row, weight), step);
    }

    void closeStep() {
        tables.values().forEach(table -> job.watermark(table, step));
        job.watermark(UNIT, step);
        step++;
    }

    /** With a copy for each unit of weight. */
    List<SqlRow> rows(String view) {
        Map<SqlRow, Long> weights = contents.computeIfAbsent(view, name -> new HashMap<>());
        for (Emitted<Weighted<SqlRow>> change : job.take(outlet(view))) {
            weights.merge(
                    change.value().row(),
                    change.value().weight(),
                    (held, more) -> held + more == 0 ? null : held + more);
        }
        List<SqlRow> rows = new ArrayList<>();
        weights.forEach((row, weight) -> rows.addAll(Collections.nCopies(Math.toIntExact(weight), row)));
        return rows;
    }

    private static Outlet<Weighted<SqlRow>> outlet(String view) {
        return new Outlet<>("view-" + view);
    }

    @Override
    public void close() {
        job.close();
    }
}

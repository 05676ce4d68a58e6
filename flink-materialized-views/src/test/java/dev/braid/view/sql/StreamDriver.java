package dev.braid.view.sql;

import dev.braid.connect.JsonRecord;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.Weighted;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Runs a script whose streams the test supplies with their times, and closes its steps by the clock. */
final class StreamDriver implements AutoCloseable {
    private static final Outlet<JsonRecord> LATE = new Outlet<>("late");

    final SqlScript script;
    final PipelineDriver job;
    private final boolean readsLate;
    private final Map<String, Map<SqlRow, Long>> contents = new HashMap<>();
    private long now;

    StreamDriver(String text, DriverOptions options, boolean readsLate) {
        this(SqlScript.parse(text), options, readsLate);
    }

    StreamDriver(SqlScript script, DriverOptions options, boolean readsLate) {
        this.script = script;
        this.readsLate = readsLate;
        this.job = PipelineDriver.start(options.restoreBetweenInputs(false), wiring -> define(script, wiring));
    }

    StreamDriver(String text) {
        this(text, DriverOptions.defaults(), false);
    }

    void upgrade(String text) {
        job.upgrade(wiring -> define(SqlScript.parse(text), wiring));
    }

    StreamDriver send(String stream, long time, Object... values) {
        job.send(inlet(stream), SqlRow.of(values), time);
        return this;
    }

    StreamDriver watermark(String stream, long time) {
        job.watermark(inlet(stream), time);
        return this;
    }

    StreamDriver end(String stream) {
        job.end(inlet(stream));
        return this;
    }

    StreamDriver closeStep() {
        now += 100;
        job.processingTime(now);
        return this;
    }

    /** A view's present rows. */
    List<SqlRow> rows(String view) {
        Map<SqlRow, Long> weights = contents.computeIfAbsent(view, name -> new HashMap<>());
        for (Emitted<Weighted<SqlRow>> change : job.take(new Outlet<Weighted<SqlRow>>(view))) {
            weights.merge(change.value().row(), change.value().weight(), (a, b) -> a + b == 0 ? null : a + b);
        }
        List<SqlRow> rows = new ArrayList<>();
        weights.forEach((row, weight) -> rows.addAll(Collections.nCopies(Math.toIntExact(weight), row)));
        return rows;
    }

    /** A stream's rows since the last call, without the ROWTIME that follows their columns. */
    List<SqlRow> events(String stream) {
        return job.take(new Outlet<SqlRow>(stream)).stream()
                .map(event -> SqlRow.of(event.value()
                        .values()
                        .subList(0, event.value().size() - 1)
                        .toArray()))
                .toList();
    }

    List<JsonRecord> late() {
        return job.take(LATE).stream().map(Emitted::value).toList();
    }

    private void define(SqlScript script, Wiring wiring) {
        SqlJob added = null;
        for (SqlRelation stream : script.relations()) {
            if (!stream.isDerived()) {
                DataStream<SqlRow> rows = wiring.input(inlet(stream.name()));
                wiring.output(new Outlet<>("of " + stream.name()), rows);
                added = added == null ? script.in(rows.getExecutionEnvironment()) : added;
                added.supply(stream.name(), rows);
            }
        }
        for (SqlRelation result : script.relations()) {
            if (result.isDerived() && result.isStream()) {
                wiring.output(new Outlet<>(result.name()), added.stream(result.name()));
            } else if (result.isDerived()) {
                wiring.output(new Outlet<>(result.name()), added.view(result.name()).stream());
            }
        }
        if (readsLate) {
            wiring.output(LATE, added.late().orElseThrow());
        }
    }

    private static Inlet<SqlRow> inlet(String stream) {
        return new Inlet<>(stream, SqlRow.TYPE);
    }

    @Override
    public void close() {
        job.close();
    }
}

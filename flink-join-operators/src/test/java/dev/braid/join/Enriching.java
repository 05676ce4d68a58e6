package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Drives a join of facts to a table, both written as {@link Words}. A result is "(fact,row)" or "(fact,REASON)". */
final class Enriching implements AutoCloseable {
    static final Inlet<String> FACTS = new Inlet<>("facts", Types.STRING);
    static final Inlet<Change<String, String>> TABLE = new Inlet<>("table", Change.type(Types.STRING, Types.STRING));
    static final Outlet<String> OUT = new Outlet<>("out");
    static final Outlet<String> LATE = new Outlet<>("late");

    final PipelineDriver job;

    interface Definition {
        EnrichmentResult<String, String> join(DataStream<String> facts, TableBuilder<String, String> table);
    }

    Enriching(DriverOptions options, Definition definition) {
        job = PipelineDriver.start(options, wired(definition));
    }

    static Consumer<Wiring> wired(Definition definition) {
        return wiring -> {
            var result = definition.join(wiring.input(FACTS), ChangelogTable.fromChanges(wiring.input(TABLE)));
            wiring.output(OUT, result.output());
            wiring.output(LATE, result.late());
        };
    }

    static ChangelogTable<String, String> forever(TableBuilder<String, String> table) {
        return table.keepForever().uid("table");
    }

    static <S extends Enrichment<String, String, String, S>> EnrichmentResult<String, String> explained(S join) {
        return join.on(Words::key)
                .uid(Words.UID)
                .leftWithReason((fact, row, miss) -> Words.pair(fact, miss == null ? row : miss.name()));
    }

    static Change<String, String> row(String word) {
        return Change.upsert(Words.key(word), word);
    }

    Enriching fact(String word, long time) {
        job.send(FACTS, word, time);
        return this;
    }

    Enriching fact(String word) {
        job.sendUntimed(FACTS, word);
        return this;
    }

    Enriching change(Change<String, String> change, long time) {
        job.send(TABLE, change, time);
        return this;
    }

    Enriching change(Change<String, String> change) {
        job.sendUntimed(TABLE, change);
        return this;
    }

    Enriching upsert(String word, long time) {
        return change(row(word), time);
    }

    Enriching closeTable(long time) {
        job.watermark(TABLE, Words.closing(time));
        return this;
    }

    Enriching closeFacts(long time) {
        job.watermark(FACTS, Words.closing(time));
        return this;
    }

    Enriching closeBoth(long time) {
        return closeTable(time).closeFacts(time);
    }

    /** The results since the last look, in any order, none of them under a watermark. */
    Enriching expect(String... results) {
        List<Emitted<String>> taken = job.take(OUT);
        assertThat(taken).noneMatch(Emitted::trailsWatermark);
        assertThat(taken).extracting(Emitted::value).containsExactlyInAnyOrder(results);
        return this;
    }

    List<String> take() {
        return job.take(OUT).stream().map(Emitted::value).toList();
    }

    List<String> takeLate() {
        return job.take(LATE).stream().map(Emitted::value).toList();
    }

    long outputWatermark() {
        return job.outputWatermark(OUT);
    }

    long metric(String name) {
        return job.metric(Words.UID, "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public void close() {
        job.close();
    }
}

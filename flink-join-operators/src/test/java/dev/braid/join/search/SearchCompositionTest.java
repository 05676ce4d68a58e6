package dev.braid.join.search;

import static dev.braid.join.search.BandJob.ANSWERS;
import static dev.braid.join.search.BandJob.ASKS;
import static dev.braid.join.search.BandJob.BANDS;
import static dev.braid.join.search.BandJob.forever;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.LookupJoin;
import dev.braid.join.MultiEnrichment;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;

/** Joins by column and by range together with Braid's other operators. */
class SearchCompositionTest {
    private static final DriverOptions OPTIONS =
            DriverOptions.defaults().restoreBetweenInputs(false).parallelism(2).set(PipelineOptions.MAX_PARALLELISM, 4);

    @Test
    void aRangesValueComesFromARowThatWasFoundByColumn() {
        try (var job = PipelineDriver.start(OPTIONS, wiring -> {
            var bands = forever(ChangelogTable.fromChanges(wiring.input(BANDS)));
            var enrich = MultiEnrichment.of(wiring.input(ASKS)).uid("enriched");
            var first = enrich.inner(asks -> LookupJoin.of(asks, bands)
                    .onColumn(row -> row.fact().group(), Band::group)
                    .uid("first"));
            var second = enrich.left(asks -> TemporalJoin.of(asks, bands)
                    .inRange(row -> row.get(first).until(), Band::from, Band::until)
                    .copies(2)
                    .uid("second"));
            wiring.output(
                    ANSWERS,
                    enrich.select(row -> row.get(first).id() + " "
                                    + (row.get(second) == null
                                            ? row.miss(second)
                                            : row.get(second).id()))
                            .output());
        })) {
            job.send(BANDS, Change.upsert(1, new Band(1, 7, 0L, 10L, 0)), 1);
            job.send(BANDS, Change.upsert(2, new Band(2, 8, 10L, 20L, 0)), 1).watermark(BANDS, 5);
            job.send(ASKS, new Ask(1, 7, null), 30).send(ASKS, new Ask(2, 8, null), 30);
            job.restore(options -> options.parallelism(3)).watermark(BANDS, 50).watermark(ASKS, 50);
            assertThat(job.take(ANSWERS)).map(Emitted::value).containsExactlyInAnyOrder("1 2", "2 NO_VERSION_YET");
        }
    }

    @Test
    void aDerivedTableIsSearchedByATupleAsOfEachFactsTime() {
        try (var job = new BandJob(
                OPTIONS,
                (asks, bands) -> TemporalJoin.of(
                                asks, forever(bands).rekey(Band::id).uid("derived"))
                        .onColumn(
                                ask -> Tuple2.of(ask.group(), ask.value()),
                                band -> Tuple2.of(band.group(), band.from()),
                                Types.TUPLE(Types.INT, Types.LONG)))) {
            job.put(1, 7, 6L, null, 30).put(1, 7, 5L, null, 10);
            job.ask(1, 7, 5L, 29).ask(2, 7, 5L, 30).ask(3, 7, 6L, 30).ask(4, 7, null, 30);
            assertThat(job.watermark(50).take())
                    .containsExactlyInAnyOrder("1: 1.10", "2: DELETED", "3: 1.30", "4: NULL_KEY");
        }
    }
}

package dev.braid.join.search;

import dev.braid.join.Enrichment;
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
import java.util.function.BiFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A left join of asks to bands. An answer is "ask: band.stamp", or "ask: MISS". */
final class BandJob implements AutoCloseable {
    static final Inlet<Ask> ASKS = new Inlet<>("asks", TypeInformation.of(Ask.class));
    static final Inlet<Change<Integer, Band>> BANDS =
            new Inlet<>("bands", Change.type(Types.INT, TypeInformation.of(Band.class)));
    static final Outlet<String> ANSWERS = new Outlet<>("answers");

    final PipelineDriver driver;

    /** Makes the table, and the join but for its uid. */
    interface Join extends BiFunction<DataStream<Ask>, TableBuilder<Integer, Band>, Enrichment<Ask, ?, Band, ?>> {}

    BandJob(DriverOptions options, Join join) {
        driver = PipelineDriver.start(options, wiring -> wire(wiring, join));
    }

    static ChangelogTable<Integer, Band> forever(TableBuilder<Integer, Band> bands) {
        return bands.keepForever().uid("bands");
    }

    static void wire(Wiring wiring, Join join) {
        Enrichment<Ask, ?, Band, ?> built =
                join.apply(wiring.input(ASKS), ChangelogTable.fromChanges(wiring.input(BANDS)));
        built.uid("join");
        wiring.output(
                ANSWERS,
                built.leftWithReason((ask, band, miss) ->
                                ask.id() + ": " + (band == null ? miss : band.id() + "." + band.stamp()))
                        .output());
    }

    BandJob put(int id, Integer group, Long from, Long until, long time) {
        driver.send(BANDS, Change.upsert(id, new Band(id, group, from, until, (int) time)), time);
        return this;
    }

    BandJob delete(int id, long time) {
        driver.send(BANDS, Change.delete(id), time);
        return this;
    }

    BandJob ask(int id, Integer group, Long value, long time) {
        driver.send(ASKS, new Ask(id, group, value), time);
        return this;
    }

    BandJob watermark(long time) {
        driver.watermark(BANDS, time).watermark(ASKS, time);
        return this;
    }

    List<String> take() {
        return driver.take(ANSWERS).stream().map(Emitted::value).toList();
    }

    long metric(String name) {
        return driver.metric("join", "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public void close() {
        driver.close();
    }
}

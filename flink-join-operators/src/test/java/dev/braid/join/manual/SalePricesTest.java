package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.ChangelogTable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;

/** An example that docs/testing.md shows whole. */
public class SalePricesTest {
    public record Sale(String product) {}

    public record Price(String product, long cents) {}

    private final Inlet<Sale> sales = new Inlet<>("sales", TypeInformation.of(Sale.class));
    private final Inlet<Price> prices = new Inlet<>("prices", TypeInformation.of(Price.class));
    private final Outlet<Long> charged = new Outlet<>("charged");

    private void define(Wiring wiring) {
        var table = ChangelogTable.fromUpserts(wiring.input(prices), Price::product)
                .keepForever()
                .uid("prices");
        var priced = TemporalJoin.of(wiring.input(sales), table)
                .on(Sale::product)
                .uid("pricing")
                .inner((sale, price) -> price.cents());
        wiring.output(charged, priced.output());
    }

    @Test
    void aSaleWaitsForThePriceOfItsTime() {
        try (var job = PipelineDriver.start(DriverOptions.defaults().parallelism(2), this::define)) {
            job.send(sales, new Sale("tea"), 1_500);
            job.send(prices, new Price("tea", 300), 1_000).send(prices, new Price("tea", 350), 2_000);
            assertThat(job.take(charged)).isEmpty();

            job.watermark(prices, 2_000);
            assertThat(job.take(charged)).extracting(Emitted::value).containsExactly(300L);
        }
    }
}

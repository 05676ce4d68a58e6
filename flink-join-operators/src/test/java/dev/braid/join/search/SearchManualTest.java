package dev.braid.join.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.ChangelogTable;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** The manual's examples of finding a row by a column and by a range. */
public class SearchManualTest {
    /** The fact of every example. */
    public record Purchase(String card, String merchant, BigDecimal amount, long address) {}

    /** Its key is the id. */
    public record Account(String id, String card, String owner) {}

    /** A merchant's fee for a range of amounts. */
    public record Tier(String id, String merchant, BigDecimal from, BigDecimal until, BigDecimal rate) {}

    /** Addresses from the first through the last. */
    public record Block(String id, long first, long last, String country) {}

    @Test
    void byColumn() {
        assertThat(answers(new Account("a", "4111", "Ada"), Account::id, (purchases, accounts) -> {
                    return TemporalJoin.of(purchases, accounts)
                            .onColumn(Purchase::card, Account::card)
                            .uid("holders")
                            .leftWithReason(
                                    (purchase, account, miss) -> account == null ? miss.name() : account.owner());
                }))
                .containsExactly("Ada");
    }

    @Test
    void byColumnAndRange() {
        Tier row = new Tier("t", "shop", new BigDecimal("100.00"), null, new BigDecimal("0.02"));
        assertThat(answers(row, Tier::id, (purchases, tiers) -> {
                    return TemporalJoin.of(purchases, tiers)
                            .onColumn(Purchase::merchant, Tier::merchant)
                            .inRange(Purchase::amount, Tier::from, Tier::until)
                            .uid("fees")
                            .inner((purchase, tier) -> purchase.amount().multiply(tier.rate()));
                }))
                .containsExactly("2.00");
    }

    @Test
    void byRangeAlone() {
        assertThat(answers(new Block("b", 0xC000_0200L, 0xC000_02FFL, "NL"), Block::id, (purchases, blocks) -> {
                    return LookupJoin.of(purchases, blocks)
                            .inRange(Purchase::address, Block::first, block -> block.last() + 1)
                            .copies(4)
                            .uid("countries")
                            .left((purchase, block) -> block == null ? "unknown" : block.country());
                }))
                .containsExactly("NL");
    }

    @SuppressWarnings("unchecked") // A row's class is its type.
    private static <V, O> List<String> answers(
            V row,
            KeySelector<V, String> key,
            BiFunction<DataStream<Purchase>, ChangelogTable<String, V>, EnrichmentResult<Purchase, O>> join) {
        Inlet<Purchase> facts = new Inlet<>("purchases", TypeInformation.of(Purchase.class));
        Inlet<V> rows = new Inlet<>("rows", TypeInformation.of((Class<V>) row.getClass()));
        Outlet<O> results = new Outlet<>("results");
        try (var job = PipelineDriver.start(DriverOptions.defaults().restoreBetweenInputs(false), wiring -> {
            var table = ChangelogTable.fromUpserts(wiring.input(rows), key)
                    .keepForever()
                    .uid("table");
            wiring.output(results, join.apply(wiring.input(facts), table).output());
        })) {
            job.send(rows, row, 1).send(facts, new Purchase("4111", "shop", new BigDecimal(100), 0xC000_02FFL), 2);
            job.end(rows).end(facts);
            return job.take(results).stream()
                    .map(Emitted::value)
                    .map(String::valueOf)
                    .toList();
        }
    }
}

package dev.braid.join.manual;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.LookupJoin;
import dev.braid.table.ChangelogTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example that docs/finding-rows.md shows whole. */
public class CardHoldersJob {
    public record Purchase(String id, String card) {}

    public record Account(long id, String card, String owner) {}

    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
        DataStream<Purchase> purchases =
                env.fromData(new Purchase("p1", "4111"), new Purchase("p2", "5500"), new Purchase("p3", "6011"));
        DataStream<Account> accountUpdates = env.fromData(
                new Account(1, "4111", "Ada"), new Account(2, "5500", "Bob"), new Account(3, "5500", "Cy"));
        var accounts = ChangelogTable.fromUpserts(accountUpdates, Account::id)
                .keepForever()
                .uid("accounts");

        EnrichmentResult<Purchase, String> holders = LookupJoin.of(purchases, accounts)
                .onColumn(Purchase::card, Account::card)
                .uid("holders")
                .leftWithReason((purchase, account, miss) ->
                        purchase.id() + ": " + (account == null ? miss.name() : account.owner()));

        holders.output().print();
        env.execute();
    }
}

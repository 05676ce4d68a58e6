package dev.braid.join.manual;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.LookupJoin;
import dev.braid.join.Miss;
import dev.braid.join.MultiEnrichment;
import dev.braid.table.ChangelogTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example that docs/multi-enrichment.md shows whole. */
public class PaymentDetailsJob {
    public record Payment(String id, long card) {}

    public record Card(long id, long customer) {}

    public record Customer(long id, String name) {}

    public record Detail(String payment, Customer customer, Miss noCustomer) {}

    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
        DataStream<Payment> payments = env.fromData(new Payment("p1", 1), new Payment("p2", 2), new Payment("p3", 3));
        var cards = ChangelogTable.fromUpserts(env.fromData(new Card(1, 10), new Card(2, 20)), Card::id)
                .keepForever()
                .uid("cards");
        var customers = ChangelogTable.fromUpserts(env.fromData(new Customer(10, "Ada")), Customer::id)
                .keepForever()
                .uid("customers");

        MultiEnrichment<Payment> enrich = MultiEnrichment.of(payments).uid("details");
        var card = enrich.inner(facts ->
                LookupJoin.of(facts, cards).on(row -> row.fact().card()).uid("card"));
        var customer = enrich.left(facts -> LookupJoin.of(facts, customers)
                .on(row -> row.get(card).customer())
                .uid("customer"));
        EnrichmentResult<Payment, Detail> details =
                enrich.select(row -> new Detail(row.fact().id(), row.get(customer), row.miss(customer)));

        details.output().print();
        env.execute();
    }
}

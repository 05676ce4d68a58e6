package dev.braid.e2e.kafka;

import static dev.braid.e2e.kafka.Topics.BROKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.KafkaRows;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.LookupJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** The examples of docs/kafka.md and docs/kafka-output.md. */
public class KafkaManualTest {
    public record Order(String id, String customerId, long cents) {}

    public record Customer(String name, String country) {}

    public record Sale(Order order, Customer customer) {}

    @Test
    void enrichesOrdersAndCountsCustomers() throws Exception {
        BROKER.create("orders", 3, Map.of());
        BROKER.create("customers", 5, Map.of("cleanup.policy", "compact"));
        BROKER.create("sales", 2, Map.of());
        BROKER.send("customers", "c1", "{\"name\": \"Ann\", \"country\": \"NL\"}");
        BROKER.send("customers", "c2", "{\"name\": \"Bo\", \"country\": \"SE\"}");
        BROKER.send("orders", null, "{\"id\": \"o1\", \"customer_id\": \"c1\", \"cents\": 250}");
        BROKER.send("orders", null, "not JSON");
        BROKER.send("orders", null, "{\"id\": \"o2\", \"customer_id\": \"c9\", \"cents\": 990}");
        String brokers = BROKER.securedAddress();
        Properties clientProperties = Broker.login(Broker.PASSWORD);
        var env = LocalFlink.environment(2);

        KafkaCluster kafka = KafkaCluster.at(brokers).with(clientProperties);
        SimpleStringSchema text = new SimpleStringSchema();

        KafkaRows<Order> orders = KafkaInput.events(kafka, "orders", JsonFormat.of(Order.class))
                .divertUnreadable()
                .uid("orders-topic")
                .read(env);
        orders.rejected().print();

        DataStream<Change<String, Customer>> changes = KafkaInput.table(
                        kafka, "customers", text, JsonFormat.of(Customer.class))
                .uid("customers-topic")
                .read(env)
                .rows();
        ChangelogTable<String, Customer> customers =
                ChangelogTable.fromChanges(changes).keepForever().uid("customers");

        DataStream<Sale> sales = LookupJoin.of(orders.rows(), customers)
                .on(Order::customerId)
                .uid("sales")
                .left(Sale::new)
                .output();
        KafkaOutput.events(kafka, "sales", JsonFormat.of(Sale.class))
                .key(sale -> sale.order().id().getBytes(UTF_8))
                .uid("sales-topic")
                .write(sales);

        ChangelogTable<String, Long> counts =
                customers.groupBy(Customer::country).count().uid("counts");
        KafkaOutput.table(kafka, "customers-by-country", text, JsonFormat.of(Long.class))
                .createIfMissing(6, 1)
                .uid("counts-topic")
                .write(counts.changes());

        var letters = Collected.from(orders.rejected());
        try (Job job = Job.start(env)) {
            job.await("the sales", () -> BROKER.values("sales").size() >= 2);
            job.await("the dead letter", () -> !letters.rows().isEmpty());
            job.await("both counts", () -> BROKER.fold("customers-by-country").equals(Map.of("NL", "1", "SE", "1")));
            BROKER.send("customers", "c2", null);
            job.await("the tombstone", () -> BROKER.fold("customers-by-country").equals(Map.of("NL", "1")));
        }

        assertThat(BROKER.fold("sales"))
                .isEqualTo(Map.of(
                        "o1",
                        "{\"order\":{\"id\":\"o1\",\"customerId\":\"c1\",\"cents\":250},"
                                + "\"customer\":{\"name\":\"Ann\",\"country\":\"NL\"}}",
                        "o2",
                        "{\"order\":{\"id\":\"o2\",\"customerId\":\"c9\",\"cents\":990},\"customer\":null}"));
        assertThat(letters.rows())
                .extracting(letter -> letter.toJson().text("value"))
                .isEqualTo(List.of("not JSON"));
    }
}

package dev.braid.connect.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.debezium.DebeziumRows;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.table.ChangelogTable;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;

/** The examples of this package's Javadoc. Building a job opens no connection, so they need no server. */
public class CdcJavadocTest {
    public record Order(int id, String status) {}

    private final StreamExecutionEnvironment env = new StreamExecutionEnvironment().enableCheckpointing(1_000);
    private final String host = "127.0.0.1";
    private final String user = "u";
    private final String password = "p";

    @Test
    void postgresFeedsATable() {
        DebeziumTable<Integer, Order> table = DebeziumTable.of("public.orders", Integer.class, Order.class);
        DebeziumRows<Integer, Order> rows = PostgresCdc.read(
                env,
                "orders-in",
                table,
                source -> source.hostname(host)
                        .database("shop")
                        .username(user)
                        .password(password)
                        .slotName("orders"));
        ChangelogTable<Integer, Order> orders = rows.table().keepForever().uid("orders");

        assertHasItsSource(orders);
    }

    @Test
    void mySqlFeedsATable() {
        DebeziumTable<Integer, Order> table = DebeziumTable.of("shop.orders", Integer.class, Order.class);
        DebeziumRows<Integer, Order> rows = MySqlCdc.read(
                env,
                "orders-in",
                table,
                source ->
                        source.hostname(host).username(user).password(password).serverTimeZone("UTC"));
        ChangelogTable<Integer, Order> orders = rows.table().keepForever().uid("orders");

        assertHasItsSource(orders);
    }

    private void assertHasItsSource(ChangelogTable<Integer, Order> orders) {
        orders.changes().print();
        assertThat(env.getStreamGraph().getStreamNodes())
                .extracting(StreamNode::getTransformationUID)
                .contains("orders-in-cdc", "orders-in-sequence");
    }
}

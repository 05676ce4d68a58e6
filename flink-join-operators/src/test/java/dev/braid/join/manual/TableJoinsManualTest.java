package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.manual.NamedOrders.Customer;
import dev.braid.join.manual.NamedOrders.Named;
import dev.braid.join.manual.NamedOrders.Order;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.Change;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;

/** Runs the opening example of docs/table-joins.md, one row at a time. */
class TableJoinsManualTest {
    private final Inlet<Order> orders = new Inlet<>("orders", TypeInformation.of(Order.class));
    private final Inlet<Customer> customers = new Inlet<>("customers", TypeInformation.of(Customer.class));
    private final Outlet<Change<Long, Named>> changes = new Outlet<>("changes");

    @Test
    void eachRowGivesTheChangeThatThePageShows() {
        try (var job = PipelineDriver.start(
                DriverOptions.defaults(),
                wiring -> wiring.output(changes, NamedOrders.of(wiring.input(orders), wiring.input(customers))))) {
            String shown = String.join(
                    "\n",
                    send(job, orders, new Order(1, "c1", false)),
                    send(job, customers, new Customer("c1", "Ann")),
                    send(job, customers, new Customer("c1", "Anna")),
                    send(job, orders, new Order(1, "c1", true)));

            assertThat(Path.of("../docs/table-joins.md"))
                    .content()
                    .containsIgnoringWhitespaces("```text" + shown + "```");
        }
    }

    private <T> String send(PipelineDriver job, Inlet<T> inlet, T row) {
        return job.sendUntimed(inlet, row).take(changes).stream()
                .map(Emitted::value)
                .map(change ->
                        change.isUpsert() ? "upsert " + change.key() + ": " + change.value() : "delete " + change.key())
                .collect(Collectors.joining(", ", row + " -> ", ""));
    }
}

package dev.braid.e2e.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.file.FileOutput;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.table.ChangelogTable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The opening example of docs/debezium.md. */
public class DebeziumManualTest {
    public record Order(int id, BigDecimal amount, LocalDate shipOn) {}

    @Test
    void decodesTheChangesAndDropsTheRepeat(@TempDir Path folder) throws Exception {
        ManualPage page = new ManualPage("debezium.md");
        String dump = Files.writeString(folder.resolve("dump.jsonl"), page.firstBlock("json"))
                .toString();
        String out = folder.resolve("changes.txt").toString();
        StreamExecutionEnvironment env = LocalFlink.environment(1);

        ChangelogTable<Integer, Order> orders = DebeziumTable.of("shop.public.orders", Integer.class, Order.class)
                .column("amount", "decimal(10,2)")
                .readDump(env, "orders-in", dump)
                .table()
                .keepForever()
                .uid("orders");
        FileOutput.toFile(orders.changes(), out, "orders-out");
        Job.run(env);

        assertThat(Path.of(out)).hasContent(page.firstBlock("text"));
    }
}

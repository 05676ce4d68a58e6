package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

class TableRetentionChangeTest {
    private final Inlet<String> rows = new Inlet<>("rows", Types.STRING);
    private final Outlet<Change<String, String>> out = new Outlet<>("out");

    /** The restore finds work that is due while the operator is still opening. */
    @Test
    void aTtlThatIsSwitchedOnDeletesRowsThatHaveAlreadyOutlivedIt() {
        try (var job = PipelineDriver.start(DriverOptions.defaults(), keeping(Retention.forever()))) {
            job.send(rows, "old", 1_000).send(rows, "new", 60_000).watermark(rows, 60_000);
            assertThat(job.take(out)).hasSize(2);

            job.upgrade(keeping(Retention.eventTime(Duration.ofSeconds(10)))).watermark(rows, 60_001);

            assertThat(job.take(out)).map(Emitted::value).containsExactly(Change.delete("old"));
        }
    }

    private Consumer<Wiring> keeping(Retention retention) {
        return wiring -> wiring.output(
                out,
                ChangelogTable.fromUpserts(wiring.input(rows), row -> row, Types.STRING)
                        .retain(retention, OnExpiry.DELETE)
                        .uid("table")
                        .changes());
    }
}

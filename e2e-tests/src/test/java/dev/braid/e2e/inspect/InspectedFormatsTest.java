package dev.braid.e2e.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.recovery.Savepoints;
import dev.braid.inspect.KeySummary;
import dev.braid.inspect.SideSummary;
import dev.braid.inspect.StateReader;
import dev.braid.inspect.StoredOperator;
import dev.braid.inspect.StoredRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every stored savepoint can be read. A summary fails unless its pages hold the rows that its ledger counts. */
class InspectedFormatsTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#folders")
    void everyRowIsCountedAndTheHeaviestKeysRowsDecode(Path saved) throws IOException {
        int sidesWithKeys = 0;
        try (Stream<Path> files = Files.list(saved)) {
            for (Path packed :
                    files.filter(file -> file.toString().endsWith(".gz")).toList()) {
                Path folder = Files.createDirectory(scratch.resolve(packed.getFileName()));
                for (StoredOperator operator :
                        StateReader.open(Savepoints.unpack(packed, folder)).operators()) {
                    sidesWithKeys += operator.isBraid() ? check(packed + " " + operator.uid(), operator) : 0;
                }
            }
        }
        assertThat(sidesWithKeys).isGreaterThan(50);
    }

    private static int check(String name, StoredOperator operator) throws IOException {
        int sidesWithKeys = 0;
        for (SideSummary side : operator.summary(1).sides()) {
            assertThat(side.heaviestKeys()).as(name).hasSize(side.rows() > side.rowsWithoutKey() ? 1 : 0);
            for (KeySummary key : side.heaviestKeys()) {
                List<StoredRow> rows = operator.rowsOf(key.key(), StoredOperator.MOST_RESULTS);
                assertThat(rows)
                        .as("%s %s %s", name, side.name(), key)
                        .filteredOn(row -> row.side().equals(side.name()) && row.value() != null)
                        .hasSize((int) key.rows());
                sidesWithKeys++;
            }
        }
        return sidesWithKeys;
    }
}

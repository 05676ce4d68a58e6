package dev.braid.e2e.recovery;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An earlier Braid's temporal joins on derived tables go on, and so does state whose type is one of Braid's own. */
class StoredTableFormatsTest {
    private static final String SAVEPOINT = "tables.gz";
    private static final List<Pipeline> PIPELINES = Stream.concat(
                    DerivedPipelines.all().stream(), HeldTypePipelines.all().stream())
            .toList();

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#folders")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        new Relay(PIPELINES, folder, Savepoints.unpack(saved.resolve(SAVEPOINT), folder)).finish(2, "rocksdb");
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        Relay relay = new Relay(PIPELINES, folder, null);
        Savepoints.pack(relay.run(DerivedPipelines.STORED, 1, "rocksdb", Relay.Handover.CANONICAL), SAVEPOINT);
    }
}

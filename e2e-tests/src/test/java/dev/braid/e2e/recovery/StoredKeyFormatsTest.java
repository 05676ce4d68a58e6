package dev.braid.e2e.recovery;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the type of its key, a row that comes after a restore finds what an earlier Braid stored under that key. */
class StoredKeyFormatsTest {
    @TempDir
    Path folder;

    static List<KeyKind<?>> kinds() {
        return KeyKind.ALL;
    }

    static Stream<Arguments> savepoints() throws IOException {
        return Savepoints.folders().stream().flatMap(saved -> kinds().stream().map(kind -> Arguments.of(saved, kind)));
    }

    @ParameterizedTest
    @MethodSource("savepoints")
    void storedKeysAreFound(Path saved, KeyKind<?> kind) throws Exception {
        new Relay(
                        new KeyPipelines<>(kind, new Configuration()).all(),
                        folder,
                        Savepoints.unpack(saved.resolve(file(kind)), folder))
                .finish(2, "hashmap");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write(KeyKind<?> kind) throws Exception {
        Relay relay = new Relay(new KeyPipelines<>(kind, new Configuration()).all(), folder, null);
        Savepoints.pack(relay.run(KeyPipelines.STORED, 1, "hashmap", Relay.Handover.CANONICAL), file(kind));
    }

    private static String file(KeyKind<?> kind) {
        return "keys-" + kind.name() + ".gz";
    }
}

package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.ttl.BraidOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the type of its key, a row that comes after a restore finds what an earlier Braid stored under that key. */
class StoredKeyFormatsTest {
    private static final String BEFORE_KEYS_BY_VALUE = "1";

    /**
     * The kinds that have a key such as 1.00 or -0.0. Every folder holds them by their bytes, and the others by value.
     */
    private static final Map<String, List<String>> STORED_BY_BYTES = Map.of(
            "double", List.of("java.lang.Double"),
            "float", List.of("java.lang.Float"),
            "decimal", List.of("java.math.BigDecimal"),
            "tuple", List.of("java.math.BigDecimal"),
            "row", List.of("java.lang.Double"),
            "record", List.of("java.math.BigDecimal"),
            "utf8", List.of("org.apache.avro.util.Utf8"),
            "char-sequence", List.of("java.lang.CharSequence"),
            "json", List.of("dev.braid.connect.JsonRecord"));

    @TempDir
    Path folder;

    static List<KeyKind<?>> kinds() {
        return KeyKind.ALL;
    }

    static Stream<Arguments> savepoints() throws IOException {
        return Savepoints.folders().stream().flatMap(saved -> kinds().stream().map(kind -> Arguments.of(saved, kind)));
    }

    static Stream<Arguments> oldest() throws IOException {
        return savepoints().filter(each -> ((Path) each.get()[0]).endsWith(BEFORE_KEYS_BY_VALUE));
    }

    static Stream<Arguments> later() throws IOException {
        return savepoints().filter(each -> !((Path) each.get()[0]).endsWith(BEFORE_KEYS_BY_VALUE));
    }

    @ParameterizedTest
    @MethodSource("oldest")
    void storedKeysAreFound(Path saved, KeyKind<?> kind) throws Exception {
        restore(saved, kind, STORED_BY_BYTES.getOrDefault(kind.name(), List.of()));
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("later")
    void soAreThoseOfLaterFormats(Path saved, KeyKind<?> kind) throws Exception {
        storedKeysAreFound(saved, kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"double", "record", "char-sequence", "json"})
    void keysThatWouldNotBeFoundAreRefusedWithTheSettingThatFindsThem(String name) throws Exception {
        Path saved = Savepoints.folders().stream()
                .filter(each -> each.endsWith(BEFORE_KEYS_BY_VALUE))
                .findAny()
                .orElseThrow();
        KeyKind<?> kind = kinds().stream()
                .filter(each -> each.name().equals(name))
                .findAny()
                .orElseThrow();
        assertThatThrownBy(() -> restore(saved, kind, List.of()))
                .hasStackTraceContaining(
                        "add " + String.join(";", STORED_BY_BYTES.get(name)) + " to the setting braid.keys.by-bytes");
    }

    private void restore(Path saved, KeyKind<?> kind, List<String> byBytes) throws Exception {
        Configuration settings = new Configuration().set(BraidOptions.KEYS_BY_BYTES, byBytes);
        new Relay(
                        new KeyPipelines<>(kind, settings).all(),
                        folder,
                        Savepoints.unpack(saved.resolve(file(kind)), folder))
                .finish(2, "hashmap");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write(KeyKind<?> kind) throws Exception {
        List<String> byBytes = STORED_BY_BYTES.getOrDefault(kind.name(), List.of());
        Configuration settings = new Configuration().set(BraidOptions.KEYS_BY_BYTES, byBytes);
        Relay relay = new Relay(new KeyPipelines<>(kind, settings).all(), folder, null);
        Savepoints.pack(relay.run(KeyPipelines.STORED, 1, "hashmap", Relay.Handover.CANONICAL), file(kind));
    }

    private static String file(KeyKind<?> kind) {
        return "keys-" + kind.name() + ".gz";
    }
}

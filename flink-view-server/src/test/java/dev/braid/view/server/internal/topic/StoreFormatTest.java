package dev.braid.view.server.internal.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.view.server.Shown;
import dev.braid.view.server.internal.feed.ViewCommit;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Users' disks hold stores like the checked-in ones, which must never be rewritten. Each has a key of every domain, a
 * commit that is shown, half of another, and its place in the topic.
 */
class StoreFormatTest {
    private static final Path STORES = Path.of("src/test/resources/stores");
    private static final List<ServedColumn> COLUMNS = List.of(
            ServedColumn.of("text", "STRING"),
            ServedColumn.of("number", "DECIMAL"),
            ServedColumn.of("truth", "BOOLEAN"),
            ServedColumn.of("day", "DATE"),
            ServedColumn.of("time", "TIME"),
            ServedColumn.of("at", "TIMESTAMP"),
            ServedColumn.of("list", "INT ARRAY"),
            ServedColumn.of("n", "INT"));
    private static final Shape SHAPE = new Shape(Shape.Kind.VIEW, COLUMNS, List.of(0, 1, 2, 3, 4, 5, 6));

    /** In key order. */
    private static final List<String> KEYS = List.of(
            key("null", "0"), key("\"a\"", "-1.5"), key("\"a\"", "20"), key("\"a\"", "100"), key("\"é\\u0000\"", "0"));

    @TempDir
    Path folder;

    static List<Path> stores() throws IOException {
        try (Stream<Path> stores = Files.list(STORES)) {
            return stores.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("stores")
    void aServerGoesOnFromAStoreOfEachFormat(Path checkedIn) throws Exception {
        Path copy = folder.resolve("store");
        FileUtils.copy(flink(checkedIn), flink(copy), false);
        try (Catalog catalog = new Catalog(new Store(copy), 1)) {
            ServedView view = catalog.add("v");
            Replica replica = replica(view);
            assertThat(replica.resumeAt()).containsExactly(7);
            replica.endRound(0, 0, List.of(7L));
            assertThat(Shown.by(view)).isEqualTo("10: 0 1 2 3 4");
            mark(replica, 2);
            assertThat(Shown.by(view)).isEqualTo("20: 0 11 3 4");

            // A key that was stored otherwise would now have two rows.
            for (int key = 0; key < KEYS.size(); key++) {
                send(replica, 3, row(key, 20 + key));
            }
            mark(replica, 3);
            assertThat(Shown.by(view)).isEqualTo("30: 20 21 22 23 24");
        }
    }

    @Test
    void theFormatThatIsWrittenHasACheckedInStore() throws Exception {
        Path fresh = Path.of("target/new-store");
        FileUtils.deleteDirectory(fresh.toFile());
        try (Catalog catalog = new Catalog(new Store(fresh), 1)) {
            Replica replica = replica(catalog.add("v"));
            for (int key = 0; key < KEYS.size(); key++) {
                send(replica, 1, row(key, key));
            }
            mark(replica, 1);
            send(replica, 2, row(1, 11));
            send(replica, 2, Entry.gone(KEYS.get(2)));
            replica.endRound(0, 0, List.of(7L));
        }
        String format = Files.readString(fresh.resolve("braid-view-store")).strip();
        assertThat(STORES.resolve("format-" + format))
                .as("a copy of %s, without RocksDB's LOG, LOCK and OPTIONS", fresh)
                .isDirectory();
    }

    @Test
    void aNewerFormatIsRefusedByNameAndLeftAlone() throws Exception {
        Files.writeString(folder.resolve("braid-view-store"), "2\n");
        assertThatThrownBy(() -> new Store(folder))
                .hasMessageContainingAll(
                        folder.toString(), "holds view store format '2', and this version of Braid reads format 1");
        assertThat(folder.toFile().list()).containsExactly("braid-view-store");
    }

    private static String key(String text, String number) {
        return "{\"text\":" + text + ",\"number\":" + number + ",\"truth\":true,\"day\":\"1969-12-31\","
                + "\"time\":\"13:45:00\",\"at\":\"2024-01-31T13:45:00.500Z\",\"list\":[1,2]}";
    }

    private static Entry row(int key, int n) {
        return new Entry(KEYS.get(key), KEYS.get(key).replace("}", ",\"n\":" + n + "}"), 1);
    }

    private static Replica replica(ServedView view) throws IOException {
        return new Replica(view, marker(1), "id", new TopicAdmin.Guarantees(60_000, 60_000), 0);
    }

    private static Marker marker(long commit) {
        return new Marker("v", SHAPE, 1, new ViewCommit(commit, 10 * commit, 0));
    }

    private static void send(Replica replica, long commit, Entry entry) throws IOException {
        replica.accept(ReplicaTest.read(new Stamp(commit, 10 * commit, 1, SHAPE.fingerprint()).on(0, entry)));
    }

    private static void mark(Replica replica, long commit) throws IOException {
        replica.accept(ReplicaTest.read(marker(commit).to(0)));
        replica.endRound(0, 0, List.of(7L));
    }

    private static org.apache.flink.core.fs.Path flink(Path path) {
        return new org.apache.flink.core.fs.Path(path.toUri());
    }
}

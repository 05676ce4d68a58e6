package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The orders in which a topic of two partitions can reach a server. Commit c ends step 10 c. */
class ReplicaTest {
    private static final Shape SHAPE =
            new Shape(Shape.Kind.VIEW, List.of(ServedColumn.of("k", "INT"), ServedColumn.of("n", "INT")), List.of(0));
    private static final long HOUR = 3_600_000;

    @TempDir
    Path folder;

    private Catalog catalog;
    private ServedView view;
    private Replica replica;

    @BeforeEach
    void open() throws IOException {
        catalog = new Catalog(new Store(folder), 1 << 20);
        view = catalog.add("v");
    }

    @AfterEach
    void close() {
        catalog.close();
    }

    @Test
    void halfACommitNeverShows() throws Exception {
        start(1, 0);
        row(1, 0, 50).row(1, 1, 50).mark(1, 0).mark(1, 1);
        assertThat(round(0)).isEqualTo("10: 50 50");
        row(2, 0, 40).mark(2, 0).row(3, 0, 30).mark(3, 0).row(2, 1, 60);
        assertThat(round(1)).isEqualTo("10: 50 50");
        mark(2, 1);
        assertThat(round(2)).isEqualTo("20: 40 60");
    }

    @Test
    void aCommitThatCompactionHasThinnedNeverShows() throws Exception {
        start(1, 0);
        // Commit 1's row in partition 0 has given way to commit 2's.
        row(1, 1, 50).mark(1, 1).row(2, 0, 40).mark(2, 0);
        assertThat(round(0)).contains("not ready: the server is rebuilding it");
        row(2, 1, 60).mark(2, 1);
        assertThat(round(1)).isEqualTo("20: 40 60");
    }

    @Test
    void afterALongGapItReadsOnceMoreBeforeItTrustsAMarker() throws Exception {
        start(1, 0);
        row(1, 0, 50).row(1, 1, 50).mark(1, 0).mark(1, 1).round(0);
        row(2, 1, 60).mark(2, 0).mark(2, 1);
        assertThat(round(2 * HOUR)).isEqualTo("10: 50 50");
        row(3, 0, 30).mark(3, 0);
        assertThat(round(2 * HOUR + 1)).isEqualTo("10: 50 50");
        row(3, 1, 70).mark(3, 1);
        assertThat(round(2 * HOUR + 2)).isEqualTo("30: 30 70");
        assertThatThrownBy(() -> round(20 * HOUR)).hasMessageContaining("further behind than its topic keeps deletes");
    }

    @Test
    void aRestartedServerIsNotReadyUntilItHasCaughtUp() throws Exception {
        start(1, 0);
        row(1, 0, 50).row(1, 1, 50).mark(1, 0).mark(1, 1).row(2, 0, 40).round(0);
        close();
        open();
        start(2, HOUR);
        assertThat(replica.resumeAt()).containsExactly(7, 8);
        assertThat(round(HOUR)).contains("not ready: the server is catching up");
        row(2, 1, 60).mark(2, 0).mark(2, 1);
        assertThat(round(HOUR + 1)).isEqualTo("20: 40 60");

        start(2, 20 * HOUR);
        assertThat(replica.resumeAt()).isNull();
    }

    /** These records are in users' topics. */
    @Test
    void recordsKeepTheirFormat() {
        assertThat(new Stamp(2, 20, 1, "ab").on(0, new Entry("k", "r", 1)))
                .isEqualTo(new Outgoing(0, "k", "r", "braid.step", "1 2 20 1 ab"));
        assertThat(marker(2).to(0).headerValue()).isEqualTo("""
                {"format":1,"view":"v","shape":{"kind":"view","columnNames":["k","n"],"columnTypes":["INT","INT"],\
                "key":["k"]},"partitions":2,"commit":{"number":2,"step":20,"token":0}}""");
        assertThatThrownBy(() -> Stamp.of(read(new Outgoing(0, "k", "r", "braid.step", "2 ?"))))
                .hasMessageContaining("has format 2");
    }

    private void start(long lastCommit, long now) throws IOException {
        replica = new Replica(view, marker(lastCommit), "id", new TopicAdmin.Guarantees(HOUR, 24 * HOUR), now);
    }

    private static Marker marker(long commit) {
        return new Marker("v", SHAPE, 2, new ViewCommit(commit, 10 * commit, 0));
    }

    private ReplicaTest row(long commit, int key, int value) throws IOException {
        Entry entry = new Entry("{\"k\":" + key + "}", "{\"k\":" + key + ",\"n\":" + value + "}", 1);
        replica.accept(read(new Stamp(commit, 10 * commit, 1, SHAPE.fingerprint()).on(key, entry)));
        return this;
    }

    private ReplicaTest mark(long commit, int partition) throws IOException {
        replica.accept(read(marker(commit).to(partition)));
        return this;
    }

    static ConsumerRecord<byte[], byte[]> read(Outgoing sent) {
        byte[] value = sent.value().isEmpty() ? null : sent.value().getBytes(UTF_8);
        var record = new ConsumerRecord<>("t", sent.partition(), 0, sent.key().getBytes(UTF_8), value);
        record.headers().add(sent.headerName(), sent.headerValue().getBytes(UTF_8));
        return record;
    }

    private String round(long now) throws Exception {
        replica.endRound(now, now, List.of(7L, 8L));
        return Shown.by(view);
    }
}

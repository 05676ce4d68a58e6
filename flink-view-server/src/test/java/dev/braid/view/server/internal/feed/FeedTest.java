package dev.braid.view.server.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.view.server.Shown;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an embedded server shows while its job restarts. Commit c ends step 10 c. */
class FeedTest {
    private static final Shape SHAPE = new Shape(Shape.Kind.VIEW, List.of(ServedColumn.of("n", "INT")), List.of(0));

    private Catalog catalog;
    private ServedView view;
    private EmbeddedFeed feed;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        catalog = new Catalog(new Store(folder), 1 << 20);
        view = catalog.add("v");
        feed = new EmbeddedFeed(view, SHAPE);
    }

    @AfterEach
    void close() {
        feed.close();
        catalog.close();
    }

    @Test
    void aRestoreShowsItsCheckpointWithoutANoticeAndAbandonsWhatFollowed() throws Exception {
        long first = feed.takeOver();
        ViewCommit completed = commit(first, 1, 5);
        ViewCommit abandoned = commit(first, 2, 6);
        assertThat(Shown.by(view)).contains("not ready");

        long second = feed.takeOver();
        assertThat(feed.resume(second, completed)).isTrue();
        assertThat(Shown.by(view)).isEqualTo("10: 5");
        assertThatThrownBy(() -> feed.show(first, abandoned)).hasMessageContaining("a later attempt");

        feed.show(second, commit(second, 2, 7));
        assertThat(Shown.by(view)).isEqualTo("20: 5 7");
    }

    @Test
    void aViewIsNotReadyUntilItHasBeenRestoredWhole() throws Exception {
        long first = feed.takeOver();
        feed.show(first, commit(first, 1, 5));

        long second = feed.takeOver();
        assertThat(feed.resume(second, new ViewCommit(1, 10, -1))).isFalse();
        ViewCommit restated = commit(second, 2, 6);
        assertThat(Shown.by(view)).isEqualTo("v is not ready: it is being restored from the job's state");

        feed.show(second, restated);
        assertThat(Shown.by(view)).isEqualTo("20: 6");
    }

    private ViewCommit commit(long attempt, long number, int row) throws IOException {
        String json = "{\"n\":" + row + "}";
        ViewCommit commit = new ViewCommit(number, 10 * number, attempt);
        feed.stage(attempt, number, commit.step(), new Entry(json, json, 1));
        feed.seal(attempt, commit);
        return commit;
    }
}

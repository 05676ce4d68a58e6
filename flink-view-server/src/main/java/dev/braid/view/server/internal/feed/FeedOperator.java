package dev.braid.view.server.internal.feed;

import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Feeds a server in the same process. A commit shows once its checkpoint is complete, so no restart takes it back. */
final class FeedOperator extends StepOperator<Void> {
    private static final long serialVersionUID = 1L;

    /** Without checkpoints, how often the changes of a table or a stream show. */
    private static final long TICK_MILLIS = 100;

    private final String feedId;
    private transient EmbeddedFeed feed;
    private transient long attempt;
    private transient boolean checkpointed;
    private transient NavigableMap<Long, ViewCommit> byCheckpoint;

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    FeedOperator(String name, Shape shape, String feedId) {
        super(name, shape);
        this.feedId = feedId;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the task.
    public void open() throws Exception {
        super.open();
        checkpointed = getContainingTask()
                .getJobConfiguration()
                .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .filter(interval -> interval.toMillis() > 0)
                .isPresent();
        byCheckpoint = new TreeMap<>();
        feed = EmbeddedFeed.find(feedId, name);
        attempt = feed.takeOver();
        if (!feed.resume(attempt, lastCommit())) {
            restateAll();
            // Restored state is that of a completed checkpoint, so it need not wait for another.
            commit(true);
            feed.show(attempt, lastCommit());
        }
        if (!checkpointed && shape.kind() != Shape.Kind.VIEW) {
            getProcessingTimeService().scheduleWithFixedDelay(now -> commit(false), TICK_MILLIS, TICK_MILLIS);
        }
    }

    @Override
    protected void emit(long commit, long step, Entry entry) throws IOException {
        feed.stage(attempt, commit, step, entry);
    }

    @Override
    protected void seal(ViewCommit commit) throws IOException {
        feed.seal(attempt, commit);
        if (!checkpointed) {
            feed.show(attempt, commit);
        }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        super.processWatermark(mark);
        if (!checkpointed && shape.kind() == Shape.Kind.VIEW) {
            commit(false);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        super.prepareSnapshotPreBarrier(checkpointId);
        byCheckpoint.put(checkpointId, lastCommit());
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        ViewCommit commit = byCheckpoint.get(checkpointId);
        byCheckpoint.headMap(checkpointId, true).clear();
        if (checkpointed && commit != null) {
            feed.show(attempt, commit);
        }
    }
}

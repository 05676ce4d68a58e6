package dev.braid.view.server.internal.feed;

import dev.braid.connect.InputException;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.ViewWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The embedded server's end of one view. It outlives the job's restarts, and answers with the last commit that it
 * showed meanwhile. An operator finds it by its id, since operators are serialized even within one process.
 */
public final class EmbeddedFeed implements AutoCloseable {
    private static final Map<String, EmbeddedFeed> FEEDS = new ConcurrentHashMap<>();

    private final String id = UUID.randomUUID().toString();
    private final ServedView view;
    private final Shape shape;

    /** The commit that is shown, and those that wait for their checkpoint. */
    private final Deque<ViewCommit> known = new ArrayDeque<>();

    private ViewWriter writer;
    private long attempt;
    private @Nullable StreamExecutionEnvironment job;

    public EmbeddedFeed(ServedView view, Shape shape) throws IOException {
        this.view = view;
        this.shape = shape;
        writer = ViewWriter.afresh(view, shape, "its job has not started");
        FEEDS.put(id, this);
    }

    public void attach(DataStream<Delta> deltas, Shape as) {
        if (deltas.getExecutionEnvironment().equals(job) || !as.equals(shape)) {
            throw new IllegalArgumentException(
                    "the server already has a view named " + view.name() + "; choose another name");
        }
        job = deltas.getExecutionEnvironment();
        new FeedOperator(view.name(), shape, id).attach(deltas, "serve", Types.VOID);
    }

    static EmbeddedFeed find(String id, String name) {
        EmbeddedFeed feed = FEEDS.get(id);
        if (feed == null) {
            throw new InputException("the server of " + name + " is closed, or is not in the process that runs the"
                    + " job; on a cluster, write the view to a ViewTopic, and let a server follow that");
        }
        return feed;
    }

    /** Fences off the operator's earlier attempts, and returns the number with which the new one must call. */
    synchronized long takeOver() {
        return ++attempt;
    }

    /** Goes back to the commit that the job restored. If that is unknown here, empties the view and returns false. */
    synchronized boolean resume(long caller, ViewCommit restored) throws IOException {
        requireCurrent(caller);
        boolean resumes = known.contains(restored);
        if (resumes) {
            show(caller, restored);
            writer.discardStaged();
            known.removeIf(commit -> !commit.equals(restored));
        } else {
            known.clear();
            writer = ViewWriter.afresh(
                    view, shape, restored.step() < 0 ? shape.whyNoStep() : "it is being restored from the job's state");
        }
        return resumes;
    }

    synchronized void stage(long caller, long commit, long step, Entry entry) throws IOException {
        requireCurrent(caller);
        writer.stage(commit, step, entry);
    }

    synchronized void seal(long caller, ViewCommit commit) {
        requireCurrent(caller);
        known.add(commit);
    }

    synchronized void show(long caller, ViewCommit commit) throws IOException {
        requireCurrent(caller);
        try {
            writer.show(commit.number(), commit.step());
        } catch (IOException e) {
            known.clear();
            view.withdraw(String.valueOf(e.getMessage()));
            throw e;
        }
        known.removeIf(earlier -> earlier.number() < commit.number());
    }

    private void requireCurrent(long caller) {
        if (caller != attempt) {
            throw new IllegalStateException("a later attempt of the job now feeds " + view.name());
        }
    }

    @Override
    public void close() {
        FEEDS.remove(id);
    }
}

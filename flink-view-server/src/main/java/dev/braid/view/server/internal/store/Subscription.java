package dev.braid.view.server.internal.store;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.schema.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One reader's place in a view's changes. */
public final class Subscription implements AutoCloseable {
    public interface Changes {
        /** What one key held and now holds. Where it holds nothing, the entry has no copies. */
        void change(long step, Entry before, Entry after) throws IOException;

        void endStep(long step) throws IOException;
    }

    private final History history;
    private final Version start;

    long offset;
    volatile boolean ended;
    volatile @Nullable Refusal reason;

    Subscription(History history, Version start, long offset) {
        this.history = history;
        this.start = start;
        this.offset = offset;
    }

    /** The version that the changes follow. The subscriber closes it, as soon as it has read it. */
    public Version start() {
        return start;
    }

    /** Passes on the next changes, and returns whether any came within the wait. */
    public boolean poll(long waitMillis, Changes changes) throws IOException, InterruptedException {
        byte[] block = history.next(this, waitMillis);
        if (block != null) {
            History.replay(block, changes);
        }
        return block != null;
    }

    /**
     * Whether more may come.
     *
     * @throws Refusal if the server has cut this subscriber off
     */
    public boolean isOpen() {
        if (!ended) {
            return true;
        }
        Refusal why = reason;
        if (why != null) {
            throw why;
        }
        return false;
    }

    /** May be called from any thread. */
    @Override
    public void close() {
        history.end(this, null);
    }
}

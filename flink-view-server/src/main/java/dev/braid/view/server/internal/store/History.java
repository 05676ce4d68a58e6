package dev.braid.view.server.internal.store;

import dev.braid.engine.types.Varints;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.store.Store.Batch;
import dev.braid.view.server.internal.store.Store.Family;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a view's subscribers have yet to read, in blocks on disk that are keyed by byte offset. It is
 * written only while someone subscribes. Each subscriber reads at its own pace, and the writer never waits for one.
 */
final class History {
    private static final int BLOCK_BYTES = 64 << 10;
    private static final int TRIM_BYTES = 16 << 20;

    private final Store store;
    private final Keys keys;
    private final long maxBacklogBytes;

    // The writer's own.
    private final DataOutputSerializer block = new DataOutputSerializer(1024);
    private long written;
    private long trimmed;

    // Guarded by this, as are the subscriptions' offsets and endings.
    private final List<Subscription> subscriptions = new ArrayList<>();
    private long released;

    History(Store store, Keys keys, long maxBacklogBytes) {
        this.store = store;
        this.keys = keys;
        this.maxBacklogBytes = maxBacklogBytes;
    }

    synchronized boolean isWanted() {
        return !subscriptions.isEmpty();
    }

    synchronized Subscription subscribe(Version start) {
        Subscription subscription = new Subscription(this, start, released);
        subscriptions.add(subscription);
        return subscription;
    }

    /** Both rows are {@link Entry#pack packed}. */
    void change(long step, byte[] before, byte[] after) throws IOException {
        block.writeBoolean(true);
        Varints.write(step, block);
        Varints.writeBytes(before, block);
        Varints.writeBytes(after, block);
        if (block.length() >= BLOCK_BYTES) {
            flush();
        }
    }

    void endStep(long step) throws IOException {
        block.writeBoolean(false);
        Varints.write(step, block);
    }

    static void replay(byte[] block, Subscription.Changes changes) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(block);
        while (in.available() > 0) {
            boolean isChange = in.readBoolean();
            long step = Varints.read(in);
            if (isChange) {
                Entry before = Entry.unpack("", Varints.readBytes(in));
                changes.change(step, before, Entry.unpack("", Varints.readBytes(in)));
            } else {
                changes.endStep(step);
            }
        }
    }

    /** Lets subscribers read what has been written. The steps just written do not yet count against them. */
    void release() throws IOException {
        flush();
        long oldestWanted = written;
        synchronized (this) {
            for (Subscription subscription : List.copyOf(subscriptions)) {
                if (released - subscription.offset > maxBacklogBytes) {
                    end(
                            subscription,
                            new Refusal(
                                    Code.TOO_SLOW,
                                    "this push query fell more than " + maxBacklogBytes
                                            + " bytes of changes behind, and was cut off; read faster, and ask again"));
                } else {
                    oldestWanted = Math.min(oldestWanted, subscription.offset);
                }
            }
            released = written;
            notifyAll();
        }
        if (oldestWanted - trimmed >= TRIM_BYTES) {
            store.write(new Batch().deleteRange(Family.LOG, keys.history(trimmed), keys.history(oldestWanted)));
            trimmed = oldestWanted;
        }
    }

    private void flush() throws IOException {
        if (block.length() > 0) {
            store.write(new Batch().put(Family.LOG, keys.history(written), block.getCopyOfBuffer()));
            written += block.length();
            block.clear();
        }
    }

    /** The subscription's next block, or null if none comes within the wait or the subscription has ended. */
    @SuppressWarnings("WaitNotInLoop") // The caller asks again.
    byte @Nullable [] next(Subscription subscription, long waitMillis) throws IOException, InterruptedException {
        long offset;
        synchronized (this) {
            if (subscription.offset == released && !subscription.ended) {
                wait(waitMillis);
            }
            if (subscription.offset == released || subscription.ended) {
                return null;
            }
            offset = subscription.offset;
        }
        byte[] next = store.get(Family.LOG, null, keys.history(offset));
        synchronized (this) {
            if (subscription.ended) {
                return null;
            }
            if (next == null) {
                throw new IOException("the view store has lost the changes at offset " + offset);
            }
            subscription.offset += next.length;
            return next;
        }
    }

    synchronized void end(Subscription subscription, @Nullable Refusal reason) {
        if (subscriptions.remove(subscription)) {
            subscription.reason = reason;
            subscription.ended = true;
            notifyAll();
        }
    }

    synchronized void cutAll(Refusal reason) {
        List.copyOf(subscriptions).forEach(subscription -> end(subscription, reason));
    }
}

package dev.braid.view.server.internal.feed;

import dev.braid.engine.memory.Mail;
import dev.braid.engine.memory.Pool;
import java.io.IOException;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A buffer's part of the slot's heap. The buffer is written to state as a whole when it outgrows the part, or when
 * another operator needs the room.
 */
final class HeapShare implements Pool.Tenant, AutoCloseable {
    /** A buffer may hold this much with no part at all, so that it is never written for every row. */
    private static final int LEAST_BYTES = 16 << 10;

    private final Mail mail;
    private final ThrowingRunnable<IOException> empty;
    private final Pool.Share share;

    // Other threads read these, and a stale value does no harm.
    private long used;
    private long activity;

    /**
     * @param most bounds what a checkpoint's barrier has to wait for, however much room there is
     * @param empty writes the buffer to state, and calls {@link #emptied}
     */
    HeapShare(Pool heap, long most, Mail mail, ThrowingRunnable<IOException> empty) {
        this.mail = mail;
        this.empty = empty;
        this.share = heap.join(this, most);
    }

    void add(long bytes) {
        used += bytes;
        activity++;
    }

    void emptied() {
        used = 0;
    }

    /** Empties the buffer if the part cannot grow to hold it. */
    void makeRoom() throws IOException {
        if (used > LEAST_BYTES && !share.request(used)) {
            empty.run();
        }
    }

    @Override
    public long used() {
        return used;
    }

    @Override
    public long activity() {
        return activity;
    }

    @Override
    public void shrinkSoon() {
        mail.send(() -> {
            if (used > share.limit()) {
                empty.run();
            }
            share.repay();
        });
    }

    @Override
    public void close() {
        share.close();
    }
}

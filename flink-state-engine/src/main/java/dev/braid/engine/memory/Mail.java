package dev.braid.engine.memory;

import java.io.IOException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.util.function.ThrowingRunnable;

/** The way from any thread to the one that owns a cache, which is not synchronised. */
@FunctionalInterface
public interface Mail {
    /** The way to an operator's thread. */
    static Mail to(MailboxExecutor mailbox) {
        return work -> {
            try {
                mailbox.execute(work, "Braid gives memory back");
            } catch (RejectedExecutionException ending) {
                // The operator is about to close, and gives everything back then.
            }
        };
    }

    /** Returns at once. The work may be dropped if the owner is ending. */
    void send(ThrowingRunnable<IOException> work);
}

package dev.braid.view.server.internal.store;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.schema.Shape;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One view as its readers see it: a whole step, or else the reason why there is none. */
public final class ServedView {
    final Store store;
    final Keys keys;
    final History history;

    /** Held while steps are applied, so that a subscriber starts between two of them. */
    final Lock applying = new ReentrantLock(true);

    private final String name;
    private volatile String topic = "";
    private volatile @Nullable Shape lastShape;
    private @Nullable Version shown;
    private String whyNotReady = "its feed has not started";
    private boolean closed;

    public ServedView(String name, Store store, long maxBacklogBytes) {
        this.name = name;
        this.store = store;
        keys = new Keys(name);
        history = new History(store, keys, maxBacklogBytes);
    }

    public String name() {
        return name;
    }

    /** The topic that it follows; empty if a job feeds it. */
    public String topic() {
        return topic;
    }

    public void follows(String newTopic) {
        topic = newTopic;
    }

    /** Its columns, whether or not it is ready; null until its feed has told them. */
    public @Nullable Shape lastShape() {
        return lastShape;
    }

    void declare(Shape shape) {
        lastShape = shape;
    }

    public synchronized boolean isReady() {
        return shown != null;
    }

    /**
     * The newest version, for the caller to close.
     *
     * @throws Refusal if none of at least {@code minStep} is there within the wait
     */
    public synchronized Version await(long minStep, long waitMillis) throws InterruptedException {
        long start = System.nanoTime();
        while (shown == null || shown.step() < minStep) {
            if (closed) {
                throw Refusal.shuttingDown();
            }
            long left = TimeUnit.MILLISECONDS.toNanos(waitMillis) - (System.nanoTime() - start);
            if (left <= 0) {
                throw shown == null
                        ? notReady()
                        : new Refusal(
                                Code.STEP_NOT_REACHED,
                                name + " is not ready: it is at step " + shown.step() + ", and step " + minStep
                                        + " was asked for");
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return shown.hold();
    }

    /**
     * The newest version, and every change after it.
     *
     * @throws Refusal if the view is not ready, or is at less than {@code minStep}
     */
    public Subscription subscribe(long minStep) throws InterruptedException {
        applying.lockInterruptibly();
        try {
            synchronized (this) {
                return history.subscribe(await(minStep, 0));
            }
        } finally {
            applying.unlock();
        }
    }

    void show(Shape shape, long step) throws IOException {
        synchronized (this) {
            if (closed) {
                throw Refusal.shuttingDown();
            }
            replace(new Version(store, keys, shape, step));
        }
        history.release();
    }

    /** Answers no query until the next step is shown, and ends the push queries. */
    public synchronized void withdraw(String why) {
        whyNotReady = why;
        replace(null);
        history.cutAll(notReady());
    }

    public synchronized void close() {
        closed = true;
        replace(null);
        history.cutAll(Refusal.shuttingDown());
    }

    private void replace(@Nullable Version next) {
        if (shown != null) {
            shown.close();
        }
        shown = next;
        notifyAll();
    }

    private Refusal notReady() {
        return new Refusal(Code.NOT_READY, name + " is not ready: " + whyNotReady);
    }
}

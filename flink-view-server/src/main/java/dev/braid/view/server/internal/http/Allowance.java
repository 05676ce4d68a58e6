package dev.braid.view.server.internal.http;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One request's share of the heap that large requests and large unsent answers may take between them. Small ones take
 * no share, so large ones cannot crowd them out. An HTTP/2 connection can have hundreds of small ones at once, so past
 * a room of its own they do take one. For one thread at a time.
 */
final class Allowance implements AutoCloseable {
    /** A quarter of the heap, but room for one request of the largest size, and for no more than two. */
    private static final int SHARED_BYTES =
            (int) Math.max(64 << 20, Math.min(Runtime.getRuntime().maxMemory() / 4, 128 << 20));

    /** One for all the servers of a process. */
    private static final Semaphore SHARED = new Semaphore(SHARED_BYTES);

    private static final int SMALL_REQUEST = 4 << 10;
    private static final int SMALL_ANSWER = 64 << 10;

    /** The most heap that a byte of a request takes as JSON values, tokens, conditions and ranges of keys. */
    private static final int PARSED_BYTES = 60;

    private final @Nullable Semaphore connectionRoom;
    private int held;
    private int heldOfConnection;

    /** The room is null for a connection that carries one request at a time. */
    Allowance(@Nullable Semaphore connectionRoom) {
        this.connectionRoom = connectionRoom;
    }

    /** For a body of which this much has come, in a buffer that doubles. */
    void receive(int bytes) {
        hold(bytes <= SMALL_REQUEST && fitsConnection(2 * bytes) ? 0 : 2 * bytes);
    }

    /** For a body or a query of this length, from now until its answer has been made. */
    void parse(int length) {
        hold(length <= SMALL_REQUEST ? 0 : PARSED_BYTES * length);
    }

    /** For an answer that waits for its client. The request's own share is given back. */
    void send(int bytes) {
        close();
        hold(bytes <= SMALL_ANSWER && fitsConnection(bytes) ? 0 : Math.min(bytes, SHARED_BYTES));
    }

    private boolean fitsConnection(int bytes) {
        if (connectionRoom != null && bytes > heldOfConnection) {
            if (!connectionRoom.tryAcquire(bytes - heldOfConnection)) {
                return false;
            }
            heldOfConnection = bytes;
        }
        return true;
    }

    private void hold(int bytes) {
        if (bytes > held) {
            if (!SHARED.tryAcquire(bytes - held)) {
                throw new Refusal(
                        Code.TOO_BUSY, "the memory for large requests and answers is in use; ask again shortly");
            }
            held = bytes;
        }
    }

    @Override
    public void close() {
        SHARED.release(held);
        held = 0;
        if (connectionRoom != null) {
            connectionRoom.release(heldOfConnection);
            heldOfConnection = 0;
        }
    }
}

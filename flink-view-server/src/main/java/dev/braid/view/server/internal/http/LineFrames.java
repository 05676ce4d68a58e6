package dev.braid.view.server.internal.http;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.IteratingCallback;

/**
 * Sends each line of an answer as one HTTP/2 frame, because ksqlDB's client for Node parses each piece that it gets as
 * one JSON value. A frame is cut where the client's window ends, and where one of Node's 64 KiB reads does, so a line
 * waits until half of the default window is free. No thread waits with it.
 */
final class LineFrames implements Content.Sink {
    /** Clients open their window again once they have read half of it. */
    private static final int WANTED_WINDOW = 32 << 10;

    /** A client that has not done so by then follows another rule, and is not waited for again. */
    private static final long PATIENCE_MILLIS = 5_000;

    /** Each frame has a header of 9 bytes, so half a window of shorter lines than this would outgrow one read. */
    private static final int SHORTEST_LINE = 16;

    /** Below this, the client has the default window and more than a few lines unread. */
    private static final int FILLING_WINDOW = 60 << 10;

    private final Response response;
    private final Http2Peer peer;

    // Jetty allows one write at a time, and orders each after the last.
    private boolean paced = true;

    LineFrames(Response response, Http2Peer peer) {
        this.response = response;
        this.peer = peer;
    }

    @Override
    public void write(boolean last, ByteBuffer lines, Callback written) {
        new IteratingCallback() {
            private long waitedMillis;
            private boolean finished;

            @Override
            protected Action process() {
                if (finished) {
                    return Action.SUCCEEDED;
                }
                int window = peer.sendWindow(response.getRequest());
                if (paced && lines.hasRemaining() && window < WANTED_WINDOW) {
                    long pause = 1 + waitedMillis / 8;
                    waitedMillis += pause;
                    paced = waitedMillis < PATIENCE_MILLIS;
                    // Jetty's own timer drops its tasks when the server stops, and this one must end.
                    CompletableFuture.delayedExecutor(pause, TimeUnit.MILLISECONDS, Runnable::run)
                            .execute(this::succeeded);
                    return Action.SCHEDULED;
                }
                waitedMillis = 0;
                ByteBuffer line = takeLine(lines);
                finished = !lines.hasRemaining();
                response.write(last && finished, window < FILLING_WINDOW ? padded(line) : line, this);
                return Action.SCHEDULED;
            }

            @Override
            protected void onCompleteSuccess() {
                written.succeeded();
            }

            @Override
            protected void onCompleteFailure(Throwable cause) {
                written.failed(cause);
            }

            @Override
            public InvocationType getInvocationType() {
                return written.getInvocationType();
            }
        }.iterate();
    }

    private static ByteBuffer padded(ByteBuffer line) {
        if (!line.hasRemaining() || line.remaining() >= SHORTEST_LINE) {
            return line;
        }
        ByteBuffer padded = ByteBuffer.allocate(SHORTEST_LINE);
        while (padded.remaining() > line.remaining()) {
            padded.put((byte) ' ');
        }
        return padded.put(line).flip();
    }

    /** JSON holds no raw line break, so each one ends a value. */
    private static ByteBuffer takeLine(ByteBuffer lines) {
        int start = lines.position();
        boolean ended = false;
        while (!ended && lines.hasRemaining()) {
            ended = lines.get() == '\n';
        }
        return lines.slice(start, lines.position() - start);
    }
}

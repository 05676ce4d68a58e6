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
                if (paced && lines.hasRemaining() && peer.sendWindow(response.getRequest()) < WANTED_WINDOW) {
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
                response.write(last && finished, line, this);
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

package dev.braid.view.server.internal.http;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.http2.HTTP2Connection;
import org.eclipse.jetty.http2.HTTP2Session;
import org.eclipse.jetty.http2.HTTP2Stream;
import org.eclipse.jetty.http2.frames.PingFrame;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** What the requests of one HTTP/2 connection share. */
final class Http2Peer {
    /** About what a few HTTP/1.1 connections hold, each with its one request. */
    private static final int SMALL_BYTES = 256 << 10;

    private static final long PING_MILLIS = 5_000;

    /** The heap that its small requests and unsent answers may take before they count as large ones do. */
    final Semaphore smallBytes = new Semaphore(SMALL_BYTES);

    private final HTTP2Session session;
    private final Scheduler scheduler;
    private final AtomicBoolean pinging = new AtomicBoolean();

    private Http2Peer(HTTP2Session session, Scheduler scheduler) {
        this.session = session;
        this.scheduler = scheduler;
    }

    /** Null under HTTP/1.1. */
    static @Nullable Http2Peer of(Request request) {
        ConnectionMetaData shared = request.getConnectionMetaData();
        if (!(shared.getConnection() instanceof HTTP2Connection connection)) {
            return null;
        }
        synchronized (connection) {
            if (shared.getAttribute(Http2Peer.class.getName()) instanceof Http2Peer known) {
                return known;
            }
            Http2Peer peer = new Http2Peer(
                    connection.getSession(), request.getComponents().getScheduler());
            shared.setAttribute(Http2Peer.class.getName(), peer);
            return peer;
        }
    }

    /**
     * Keeps the connection from timing out while it is quiet, since ksqlDB's client for Node never connects again. A
     * connection that takes no more bytes gets no more pings, so it still times out.
     */
    void keepOpen() {
        if (pinging.compareAndSet(false, true)) {
            pingLater();
        }
    }

    private void pingLater() {
        if (!session.isClosed()) {
            scheduler.schedule(
                    () -> session.ping(new PingFrame(false), Callback.from(this::pingLater, gone -> {})),
                    PING_MILLIS,
                    TimeUnit.MILLISECONDS);
        }
    }

    /** The bytes of this request's answer that the client has room for, or without limit once it has hung up. */
    int sendWindow(Request request) {
        HTTP2Stream stream = session.getStream(Integer.parseInt(request.getId()));
        return stream == null || stream.isResetOrFailed()
                ? Integer.MAX_VALUE
                : Math.min(stream.getSendWindow(), session.getSendWindow());
    }
}

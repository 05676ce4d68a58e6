package dev.braid.view.server.internal.http;

import dev.braid.view.server.internal.store.Catalog;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Objects;
import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jetty on one port, speaking HTTP/1.1 and HTTP/2 without TLS. */
public final class Listener implements AutoCloseable {
    static final long IDLE_MILLIS = 30_000;

    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    private static final int THREADS_FOR_READS_BY_KEY = 100;
    private static final int OTHER_STREAMS = 128;
    private static final int UNACCEPTED_CONNECTIONS = 1024;
    private static final long STOP_MILLIS = 2_000;

    private final Server jetty;
    private final int port;

    public Listener(
            InetAddress address, int port, Access access, Catalog catalog, int maxSubscribers, AnswerStyle style)
            throws IOException {
        QueuedThreadPool threads =
                new QueuedThreadPool(maxSubscribers + Queries.MOST_SLOW_PULLS + THREADS_FOR_READS_BY_KEY, 4);
        threads.setName("braid-view-server");
        jetty = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        HTTP2CServerConnectionFactory http2 = new HTTP2CServerConnectionFactory(http);
        // A client may hold every push query on one connection, and must still be able to close one.
        http2.setMaxConcurrentStreams(maxSubscribers + OTHER_STREAMS);
        http2.setStreamIdleTimeout(IDLE_MILLIS);
        ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http), http2);
        connector.setHost(address.getHostAddress());
        connector.setPort(port);
        connector.setAcceptQueueSize(UNACCEPTED_CONNECTIONS);
        connector.setIdleTimeout(IDLE_MILLIS);
        connector.setShutdownIdleTimeout(100);
        jetty.addConnector(connector);
        Endpoints endpoints = new Endpoints(access, catalog, maxSubscribers, style);
        jetty.setHandler(new GracefulHandler(endpoints));
        jetty.setErrorHandler(endpoints::handleError);
        jetty.setStopTimeout(STOP_MILLIS);
        try {
            jetty.start();
        } catch (Exception e) {
            close();
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException("cannot listen on port " + port + " of " + address.getHostAddress() + " ("
                    + cause.getMessage() + "); choose another port or address");
        }
        this.port = connector.getLocalPort();
    }

    public int port() {
        return port;
    }

    /** Gives the answers that are under way a moment to end. */
    @Override
    public void close() {
        try {
            jetty.stop();
        } catch (Exception e) {
            LOG.debug("Some clients were cut off", e);
        }
    }
}

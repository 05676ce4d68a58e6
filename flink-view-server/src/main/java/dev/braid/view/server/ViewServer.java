package dev.braid.view.server;

import dev.braid.view.server.internal.feed.EmbeddedFeed;
import dev.braid.view.server.internal.http.Access;
import dev.braid.view.server.internal.http.AnswerStyle;
import dev.braid.view.server.internal.http.Listener;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Store;
import dev.braid.view.server.internal.topic.Follower;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Answers pull and push queries over HTTP, in ksqlDB's format. It keeps each view in its own RocksDB, and shows only
 * whole steps that no restart of the job can take back. A job in the same process feeds it through {@link #serve}, and
 * one elsewhere through a topic that it {@link #follow follows}.
 */
public final class ViewServer implements AutoCloseable {
    private final Catalog catalog;
    private final Listener listener;
    private final URI uri;
    private final @Nullable Path scratch;
    private final Map<String, EmbeddedFeed> feeds = new HashMap<>();
    private final List<Follower> followers = new ArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    private ViewServer(Builder settings) throws IOException {
        InetAddress address;
        try {
            address = InetAddress.getByName(settings.address);
        } catch (UnknownHostException e) {
            throw new IOException("cannot listen on " + settings.address + ", which is no address or known name");
        }
        Access access = new Access(address, settings.token);
        Path directory = settings.directory == null ? Files.createTempDirectory("braid-views-") : settings.directory;
        scratch = settings.directory == null ? directory : null;
        Catalog opened = null;
        try {
            opened = new Catalog(new Store(directory), settings.maxBacklogBytes);
            listener = new Listener(address, settings.port, access, opened, settings.maxSubscribers, settings.style);
        } catch (IOException | RuntimeException e) {
            release(opened, scratch);
            throw e;
        }
        catalog = opened;
        String host = address.getHostAddress();
        uri = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + listener.port());
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Where it listens, such as {@code http://127.0.0.1:8088}. */
    public URI uri() {
        return uri;
    }

    /**
     * Adds to the job the operators that feed this server. The job must run in this process. With checkpointing on, a
     * step shows when its checkpoint completes, and otherwise as soon as it closes. A later job may take over a name
     * from one that has stopped.
     */
    public synchronized void serve(Served served) {
        try {
            EmbeddedFeed feed = feeds.get(served.name());
            if (feed == null) {
                feed = new EmbeddedFeed(add(served.name()), served.shape());
                feeds.put(served.name(), feed);
            }
            feed.attach(served.deltas("serve"), served.shape());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /**
     * Serves the view that a job writes to the topic. It is not ready until the server has read all that the topic
     * holds, and the server keeps trying for as long as the topic or its brokers are missing.
     */
    public synchronized void follow(String name, ViewTopic topic) {
        ServedView view = add(Served.checkedName(name));
        view.follows(topic.address().topic());
        Follower follower = new Follower(view, topic.address());
        followers.add(follower);
        follower.start();
    }

    /** Whether every view has a step to answer from, which is what {@code /healthcheck} reports. */
    public boolean isReady() {
        return catalog.isReady();
    }

    private ServedView add(String name) {
        if (closed.getCount() == 0) {
            throw new IllegalStateException("the server is closed");
        }
        return catalog.add(name);
    }

    /** Returns when another thread has closed the server. */
    public void awaitClose() throws InterruptedException {
        closed.await();
    }

    /** Ends the push queries, with the reason, and stops listening. */
    @Override
    public synchronized void close() {
        if (closed.getCount() > 0) {
            catalog.withdrawAll();
            feeds.values().forEach(EmbeddedFeed::close);
            followers.forEach(Follower::close);
            listener.close();
            release(catalog, scratch);
            closed.countDown();
        }
    }

    private static void release(@Nullable Catalog catalog, @Nullable Path scratch) {
        if (catalog != null) {
            catalog.close();
        }
        if (scratch != null) {
            FileUtils.deleteDirectoryQuietly(scratch.toFile());
        }
    }

    /** A server's settings. */
    public static final class Builder {
        private String address = "127.0.0.1";
        private int port = 8088;
        private @Nullable String token;
        private @Nullable Path directory;
        private int maxSubscribers = 100;
        private long maxBacklogBytes = 64L << 20;
        private AnswerStyle style = AnswerStyle.BRAID;

        private Builder() {}

        /** 127.0.0.1 unless set. An address that is not loopback needs a {@link #token}. */
        public Builder address(String newAddress) {
            address = newAddress;
            return this;
        }

        /** 8088 unless set; 0 takes any that is free. */
        public Builder port(int newPort) {
            port = (int) within("the port", newPort, 0, 65_535);
            return this;
        }

        /** What every query must present, as a bearer token or a Basic password. At least 16 characters. */
        public Builder token(String newToken) {
            token = newToken;
            return this;
        }

        /** Keeps the store here, so that following resumes after a restart. Unless set, it is temporary. */
        public Builder directory(Path newDirectory) {
            directory = newDirectory;
            return this;
        }

        /** The most push queries at once, 100 unless set. Each takes a thread. */
        public Builder maxSubscribers(int most) {
            maxSubscribers = (int) within("the most subscribers", most, 0, 10_000);
            return this;
        }

        /** How far a push query may fall behind before it is cut off, 64 MiB unless set. The backlog is on disk. */
        public Builder maxBacklogBytes(long most) {
            maxBacklogBytes = within("the backlog", most, 1, Long.MAX_VALUE);
            return this;
        }

        /**
         * Answers every client as ksqlDB would: with names in capitals, timestamps without a zone, and no weights in
         * the changes of a view that has a key. Unless set, {@code /query-stream} spells names as they were written,
         * but for the media type that ksqlDB's Java client asks for. A request's property {@code braid.answers}
         * overrides this.
         */
        public Builder ksqlDbAnswers() {
            style = AnswerStyle.KSQLDB;
            return this;
        }

        /** Opens the store and listens. Queries are answered "not ready" until their view has a step. */
        public ViewServer start() throws IOException {
            return new ViewServer(this);
        }

        private static long within(String what, long value, long least, long most) {
            if (value < least || value > most) {
                throw new IllegalArgumentException(
                        what + " is " + value + ", and must be from " + least + " to " + most);
            }
            return value;
        }
    }
}

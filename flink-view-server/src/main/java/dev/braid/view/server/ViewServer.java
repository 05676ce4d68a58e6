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
 * Answers SQL queries on a job's views over HTTP, in ksqlDB's formats. A pull query returns a view's rows, and a push
 * query goes on to send their changes. The server keeps each view in its own RocksDB, and shows only whole steps that
 * no restart of the job can take back.
 *
 * <pre>{@code
 * Served balances = Served.view("balances", totals, Columns.ofRecord(Balance.class).key("account"));
 *
 * ViewServer server = ViewServer.builder().port(port).start();
 *
 * server.serve(balances);
 * env.execute();
 * }</pre>
 *
 * <p>A job in the same process feeds the server through {@link #serve}. A job elsewhere writes a {@link ViewTopic},
 * which the server {@linkplain #follow follows}. Close the server when it is no longer needed.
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

    /** {@return the settings of a new server, which by default listens on 127.0.0.1:8088 and has a temporary store} */
    public static Builder builder() {
        return new Builder();
    }

    /** {@return where the server listens, such as {@code http://127.0.0.1:8088}, with the port that it really has} */
    public URI uri() {
        return uri;
    }

    /**
     * Adds to a job the operators that feed this server. The job must run in this process. With checkpointing on, a
     * step shows when its checkpoint completes, and otherwise as soon as it closes. A later job may take over a name
     * from one that has stopped, if the columns are the same.
     *
     * @param served the view, table or stream
     * @throws IllegalArgumentException if the server has that name already: from this job, from a topic, or with other
     *     columns
     * @throws IllegalStateException if the server is closed
     * @throws UncheckedIOException if the server's store cannot be written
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
     * Serves the view that a job writes to a topic. This returns at once, and the view is not ready until the server
     * has read all that the topic holds. The server keeps trying for as long as the topic or its brokers are missing.
     *
     * @param name the name that queries use, in any letter case
     * @param topic the view's topic
     * @throws IllegalArgumentException if the name is blank, has control characters, or is taken
     * @throws IllegalStateException if the server is closed
     */
    public synchronized void follow(String name, ViewTopic topic) {
        ServedView view = add(Served.checkedName(name));
        view.follows(topic.address().topic());
        Follower follower = new Follower(view, topic.address());
        followers.add(follower);
        follower.start();
    }

    /** {@return whether the server has views and each has a step to answer from, as {@code /healthcheck} reports} */
    public boolean isReady() {
        return catalog.isReady();
    }

    private ServedView add(String name) {
        if (closed.getCount() == 0) {
            throw new IllegalStateException("the server is closed");
        }
        return catalog.add(name);
    }

    /**
     * Waits until another thread has closed the server. Call it to go on serving after a bounded job has ended.
     *
     * @throws InterruptedException if this thread is interrupted first
     */
    public void awaitClose() throws InterruptedException {
        closed.await();
    }

    /**
     * Ends the push queries with the reason, stops listening, and deletes the store if it is temporary. A second call
     * does nothing.
     */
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

    /** The settings of a {@link ViewServer}, which {@link #start} then starts. */
    public static final class Builder {
        private String address = "127.0.0.1";
        private int port = 8088;
        private @Nullable String token;
        private @Nullable Path directory;
        private int maxSubscribers = 100;
        private long maxBacklogBytes = 64L << 20;
        private AnswerStyle style = AnswerStyle.BRAID;

        private Builder() {}

        /**
         * Sets the address to listen on. The default is 127.0.0.1. Any address but loopback needs a {@link #token}.
         *
         * @param newAddress an IP address or a host name
         * @return this builder
         */
        public Builder address(String newAddress) {
            address = newAddress;
            return this;
        }

        /**
         * Sets the port to listen on. The default is 8088.
         *
         * @param newPort the port, or 0 for any that is free, which {@link ViewServer#uri} then tells
         * @return this builder
         * @throws IllegalArgumentException if the port is not from 0 to 65,535
         */
        public Builder port(int newPort) {
            port = (int) within("the port", newPort, 0, 65_535);
            return this;
        }

        /**
         * Sets a secret that every query must present, as a bearer token or as the password of Basic authentication. By
         * default there is none, and only programs on this machine can ask.
         *
         * @param newToken at least 16 ASCII characters without spaces, which {@link #start} checks
         * @return this builder
         */
        public Builder token(String newToken) {
            token = newToken;
            return this;
        }

        /**
         * Sets the folder in which the server keeps its rows, so that after a restart it follows each topic from where
         * it stopped. By default the folder is temporary, and is deleted when the server closes.
         *
         * @param newDirectory a folder that no other server is using
         * @return this builder
         */
        public Builder directory(Path newDirectory) {
            directory = newDirectory;
            return this;
        }

        /**
         * Sets how many push queries may run at once, each of which takes a thread. The default is 100. Further ones
         * are refused.
         *
         * @param most the number of push queries
         * @return this builder
         * @throws IllegalArgumentException if the number is not from 0 to 10,000
         */
        public Builder maxSubscribers(int most) {
            maxSubscribers = (int) within("the most subscribers", most, 0, 10_000);
            return this;
        }

        /**
         * Sets how far a push query may fall behind before the server ends it with an error. The default is 64 MiB. The
         * changes that it has yet to read are on disk.
         *
         * @param most the size of those changes, in bytes
         * @return this builder
         * @throws IllegalArgumentException if the size is less than 1
         */
        public Builder maxBacklogBytes(long most) {
            maxBacklogBytes = within("the backlog", most, 1, Long.MAX_VALUE);
            return this;
        }

        /**
         * Answers every client as ksqlDB would: with names in capitals, timestamps without a zone, and no weights in
         * the changes of a view that has a key. By default {@code /query-stream} spells names as they were written,
         * except in the media type that ksqlDB's Java client asks for. A request's property {@code braid.answers}
         * overrides this.
         *
         * @return this builder
         */
        public Builder ksqlDbAnswers() {
            style = AnswerStyle.KSQLDB;
            return this;
        }

        /**
         * Opens the store and starts to listen. Until a view has its first step, queries on it are answered "not
         * ready".
         *
         * @return the running server, which has no views yet
         * @throws IOException if the address is unknown, the port is taken, or the store cannot be opened
         * @throws IllegalArgumentException if the token is malformed, or if the address is not loopback and there is no
         *     token
         */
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

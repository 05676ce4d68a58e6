package dev.braid.view.server.internal.http;

import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import dev.braid.view.server.internal.query.Select;
import dev.braid.view.server.internal.query.ServedQuery;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.Catalog;
import dev.braid.view.server.internal.store.KeyRange;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.Subscription;
import dev.braid.view.server.internal.store.Version;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Runs queries, each on its request's thread. All that can hold a thread for long is counted, so that subscribers,
 * scans and waits never take the threads that reads by key need.
 */
final class Queries {
    /** Scans, and queries that wait for a step. */
    static final int MOST_SLOW_PULLS = 100;

    private static final long PROBE_MILLIS = 5_000;
    private static final int LONGEST_EXCERPT = 1000;

    private record Push(String sql, Subscription subscription) {}

    private final Catalog catalog;
    private final int maxSubscribers;
    private final Semaphore subscribers;
    private final Semaphore slowPulls = new Semaphore(MOST_SLOW_PULLS);
    private final Map<String, Push> pushes = new ConcurrentHashMap<>();

    Queries(Catalog catalog, int maxSubscribers) {
        this.catalog = catalog;
        this.maxSubscribers = maxSubscribers;
        subscribers = new Semaphore(maxSubscribers);
    }

    /** As much of a query as a listing or an error repeats. */
    static String excerpt(String sql) {
        return sql.length() <= LONGEST_EXCERPT
                ? sql
                : sql.substring(0, sql.offsetByCodePoints(LONGEST_EXCERPT, -1)) + "...";
    }

    /** The text of each push query, by its id. */
    Map<String, String> running() {
        Map<String, String> running = new TreeMap<>();
        pushes.forEach((id, push) -> running.put(id, push.sql()));
        return running;
    }

    void run(QueryRequest request, Reply reply) throws IOException, InterruptedException {
        QueryProperties properties = request.properties();
        Select select = new Select(request.sql());
        ServedView view = catalog.find(select.view());
        ServedQuery query;
        try (Version version = await(view, properties)) {
            query = select.bind(version.shape());
            if (!query.isPush()) {
                pull(view, version, query, properties, reply);
            }
        }
        if (query.isPush()) {
            push(view, query, request, reply);
        }
        reply.end();
    }

    void close(String queryId) {
        Push push = pushes.get(queryId);
        if (push == null) {
            throw new Refusal(Code.BAD_REQUEST, "no push query has the id " + Names.quoted(queryId));
        }
        push.subscription().close();
    }

    private Version await(ServedView view, QueryProperties properties) throws InterruptedException {
        try {
            return view.await(properties.minStep(), 0);
        } catch (Refusal notYet) {
            if (properties.waitMillis() == 0 || !slowPulls.tryAcquire()) {
                throw notYet;
            }
        }
        try {
            return view.await(properties.minStep(), properties.waitMillis());
        } finally {
            slowPulls.release();
        }
    }

    private void pull(ServedView view, Version version, ServedQuery query, QueryProperties properties, Reply reply)
            throws IOException {
        if (query.shape().kind() == Shape.Kind.STREAM) {
            throw new Refusal(Code.BAD_STATEMENT, view.name() + " is a stream, and keeps no rows; add EMIT CHANGES");
        }
        List<KeyRange> ranges = query.ranges();
        if (!properties.scans() && ranges.stream().anyMatch(KeyRange::isAll)) {
            throw new Refusal(
                    Code.BAD_STATEMENT,
                    "this query reads all of " + view.name() + ", and " + QueryProperties.SCANS
                            + " is false; give values or bounds for the key's first column");
        }
        boolean slow =
                ranges.size() > 1 || (ranges.size() == 1 && !ranges.get(0).single());
        if (slow && !slowPulls.tryAcquire()) {
            throw new Refusal(Code.TOO_BUSY, MOST_SLOW_PULLS + " scans and waits are under way; ask again shortly");
        }
        if (!slow) {
            reply.holdBack();
        }
        try {
            Answer answer = new Answer(query, properties, reply);
            answer.header(null, version.step());
            answer.snapshot(version);
        } finally {
            if (slow) {
                slowPulls.release();
            }
        }
    }

    private void push(ServedView view, ServedQuery query, QueryRequest request, Reply reply)
            throws IOException, InterruptedException {
        QueryProperties properties = request.properties();
        if (properties.weights() && reply.format() == WireFormat.TAGGED) {
            throw new Refusal(
                    Code.BAD_REQUEST,
                    QueryProperties.WEIGHTS + " has no place in this format; ask for " + MediaType.DELIMITED);
        }
        if (!subscribers.tryAcquire()) {
            throw new Refusal(
                    Code.TOO_MANY_SUBSCRIBERS,
                    "this server has its limit of " + maxSubscribers + " push queries; close one, or raise the limit");
        }
        String id = UUID.randomUUID().toString();
        try (Subscription subscription = view.subscribe(properties.minStep())) {
            pushes.put(id, new Push(excerpt(request.sql()), subscription));
            Answer answer = new Answer(query, properties, reply);
            try (Version start = subscription.start()) {
                reply.whenHungUp(subscription::close);
                if (!start.shape().equals(query.shape())) {
                    throw new Refusal(Code.NOT_READY, view.name() + " is not ready: its columns have just changed");
                }
                answer.header(id, start.step());
                if (properties.snapshot()) {
                    answer.snapshot(start);
                }
            }
            long lastSent = System.nanoTime();
            while (answer.wantsMore() && subscription.isOpen()) {
                if (reply.flush()) {
                    lastSent = System.nanoTime();
                } else if (System.nanoTime() - lastSent >= PROBE_MILLIS * 1_000_000) {
                    reply.probe();
                    lastSent = System.nanoTime();
                }
                subscription.poll(PROBE_MILLIS, answer);
            }
            answer.complete();
        } finally {
            pushes.remove(id);
            subscribers.release();
        }
    }
}

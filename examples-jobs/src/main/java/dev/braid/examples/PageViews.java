package dev.braid.examples;

import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.step.StepClock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Counts each user's page views as a live view, and answers queries on it over HTTP:
 *
 * <pre>
 * curl 127.0.0.1:8088/query-stream -d '{"sql": "SELECT * FROM views_by_user EMIT CHANGES"}'
 * </pre>
 *
 * <p>The server here is embedded, so the job must run in its process. On a cluster, give the same {@code Served} to
 * {@code ViewTopic.write}, and run {@code braid serve} on that topic.
 */
public final class PageViews {
    private PageViews() {}

    public record PageView(String userId, String page, Instant viewedAt) {}

    public record Activity(String userId, long views, long pages) {}

    public static void define(Topics topics, ViewServer server) {
        DataStream<PageView> events = topics.rows("pageviews", PageView.class);
        ZStream<PageView> pageViews =
                ZStream.inserts(StepClock.create(topics.env(), "clock").stamp(events));

        Aggregate<PageView, Long> views = Aggregate.count();
        Aggregate<PageView, Long> pages = Aggregate.distinct(PageView::page, Aggregate.count());
        ZStream<Activity> byUser = pageViews
                .groupBy(PageView::userId)
                .uid("views-by-user")
                .aggregate(
                        List.of(views, pages),
                        (user, counts) -> new Activity(
                                user,
                                Objects.requireNonNull(counts.get(views)),
                                Objects.requireNonNull(counts.get(pages))),
                        Types.POJO(Activity.class));

        server.serve(Served.view(
                "views_by_user", byUser, Columns.ofRecord(Activity.class).key("userId")));
    }

    public static void main(String[] args) throws Exception {
        try (ViewServer server = ViewServer.builder().start()) {
            Topics.run("Page views", args, topics -> define(topics, server));
            server.awaitClose();
        }
    }
}

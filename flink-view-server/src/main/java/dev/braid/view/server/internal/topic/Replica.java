package dev.braid.view.server.internal.topic;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.ViewWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A server's copy of a view's topic, and the rule for what it may show.
 *
 * <p>Compaction removes a record once a later one has its key, so the topic up to an old marker need not be any state
 * of the view. But it spares young records. So the reader works in rounds, each to the topic's end. After a round that
 * was quick, all that had replaced a missing record was read in earlier rounds; a commit no older than those is whole.
 */
final class Replica {
    private final Marker start;
    private final String fingerprint;
    private final String topicId;
    private final TopicAdmin.Guarantees guarantees;
    private final ViewWriter writer;

    /** By partition: the last marker's commit and step. */
    private final long[] commits;

    private final long[] steps;
    private final long @Nullable [] resumeAt;

    private long newestSeen;
    private long floor;
    private long shown;
    private long lastRoundMillis;
    private boolean needsFloor = true;

    /** Takes up what the store holds if that is of this topic and recent, and otherwise empties the view. */
    Replica(ServedView view, Marker start, String topicId, TopicAdmin.Guarantees guarantees, long nowMillis)
            throws IOException {
        this.start = start;
        // A copy from before the view was written anew may hold rows whose deletes the topic has lost.
        this.topicId = start.wholeFrom().isEmpty() ? topicId : topicId + start.wholeFrom();
        this.guarantees = guarantees;
        fingerprint = start.shape().fingerprint();
        newestSeen = start.commit().number();
        lastRoundMillis = nowMillis;
        String saved = ViewWriter.bookmark(view);
        JsonRecord bookmark = saved == null ? null : JsonRecord.parse(saved);
        if (bookmark != null
                && JsonFields.text(bookmark, "topicId").equals(this.topicId)
                && JsonFields.text(bookmark, "fingerprint").equals(fingerprint)
                && !mayHaveMissedDeletes(JsonFields.number(bookmark, "readAt"), nowMillis)) {
            view.withdraw("the server is catching up with its topic");
            writer = ViewWriter.resumed(view, start.shape(), JsonFields.number(bookmark, "mark"));
            commits = JsonFields.numbers(bookmark, "commits");
            steps = JsonFields.numbers(bookmark, "steps");
            resumeAt = JsonFields.numbers(bookmark, "positions");
        } else {
            writer = ViewWriter.afresh(view, start.shape(), "the server is rebuilding it from its topic");
            commits = new long[start.partitions()];
            steps = new long[start.partitions()];
            resumeAt = null;
        }
    }

    long @Nullable [] resumeAt() {
        return resumeAt;
    }

    void accept(ConsumerRecord<byte[], byte[]> record) throws IOException {
        Marker marker = Marker.of(record);
        if (marker != null) {
            long commit = marker.commit().number();
            if (commit > start.commit().number() && !marker.shape().equals(start.shape())) {
                throw new Outdated("its columns have changed");
            }
            if (commit > start.commit().number()
                    && record.partition() == 0
                    && !marker.wholeFrom().equals(start.wholeFrom())) {
                throw new Outdated("it had lost records, and its job has written the whole view again");
            }
            commits[record.partition()] = commit;
            steps[record.partition()] = marker.commit().step();
            newestSeen = Math.max(newestSeen, commit);
            return;
        }
        Stamp stamp = Stamp.of(record);
        newestSeen = Math.max(newestSeen, stamp.commit());
        if (stamp.fingerprint().equals(fingerprint)) {
            writer.stage(stamp.commit(), stamp.step(), stamp.entry(record));
        }
    }

    /** All that was committed at {@code startMillis} has been read. */
    void endRound(long startMillis, long nowMillis, List<Long> positions) throws IOException {
        if (mayHaveMissedDeletes(lastRoundMillis, nowMillis)) {
            throw new Outdated("the server fell further behind than its topic keeps deletes");
        }
        boolean slow = nowMillis - lastRoundMillis > guarantees.lagMillis() / 2;
        if (slow || needsFloor) {
            floor = newestSeen;
        }
        needsFloor = slow;
        lastRoundMillis = startMillis;
        // Saved first, so that nothing which has been folded in is read again.
        writer.saveBookmark(JsonFields.record(
                        Map.entry("topicId", topicId),
                        Map.entry("fingerprint", fingerprint),
                        Map.entry("readAt", startMillis),
                        Map.entry("mark", writer.mark()),
                        Map.entry("commits", Arrays.stream(commits).boxed().toList()),
                        Map.entry("steps", Arrays.stream(steps).boxed().toList()),
                        Map.entry("positions", positions))
                .toString());
        int slowest = 0;
        for (int partition = 1; partition < commits.length; partition++) {
            slowest = commits[partition] < commits[slowest] ? partition : slowest;
        }
        if (!slow && commits[slowest] >= floor && commits[slowest] > shown) {
            shown = commits[slowest];
            writer.show(shown, steps[slowest]);
        }
    }

    private boolean mayHaveMissedDeletes(long readAtMillis, long nowMillis) {
        return nowMillis - readAtMillis > guarantees.lagMillis() / 2 + guarantees.tombstoneMillis() / 2;
    }

    /** The copy must be built again, for the reason given. */
    static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Outdated(String why) {
            super(why);
        }
    }
}

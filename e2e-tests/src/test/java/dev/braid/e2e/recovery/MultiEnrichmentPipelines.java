package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.CHILDREN;
import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.PARENTS;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.EnrichedFact;
import dev.braid.join.LookupJoin;
import dev.braid.join.MultiEnrichment;
import dev.braid.join.TemporalJoin;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** One fact enriched from several tables. */
final class MultiEnrichmentPipelines {
    private MultiEnrichmentPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents("enriched", MultiEnrichmentPipelines::build, MultiEnrichmentPipelines::oracle));
    }

    /**
     * Facts wait in the last join, with rows and misses of the first two, until the right input ends. That join shares
     * the second one's shuffle, whose key comes from the first one's row.
     */
    private static DataStream<String> build(Pipeline.Inputs in) {
        MultiEnrichment<Entry> enrich = MultiEnrichment.of(in.get(LEFT)).uid(in.uid());
        var child = enrich.left(facts -> TemporalJoin.of(facts, in.table(CHILDREN))
                .on(row -> row.fact().ref())
                .failOnLate()
                .uid(in.uid() + "-child"));
        KeySelector<EnrichedFact<Entry>, String> byParent = row -> refOf(row.get(child));
        var parent = enrich.left(facts -> TemporalJoin.of(facts, in.table(PARENTS))
                .on(byParent)
                .failOnLate()
                .uid(in.uid() + "-parent"));
        var right = enrich.left(facts ->
                LookupJoin.of(facts, in.table(RIGHT)).on(byParent).loadedAtEnd().uid(in.uid() + "-right"));
        return enrich.select(row -> line(row.fact(), row.get(child), row.get(parent), row.get(right)))
                .output();
    }

    private static Stream<String> oracle(List<Entry> all) {
        Map<String, Entry> rights = Entry.fold(all, RIGHT);
        return Entry.of(all, LEFT).stream().map(fact -> {
            List<Entry> past = all.subList(0, (int) Math.max(0, fact.time() + 1));
            Entry child = Entry.fold(past, CHILDREN).get(fact.ref());
            String key = refOf(child);
            return key == null
                    ? line(fact, child, null, null)
                    : line(fact, child, Entry.fold(past, PARENTS).get(key), rights.get(key));
        });
    }

    private static @Nullable String refOf(@Nullable Entry row) {
        return row == null ? null : row.ref();
    }

    private static String line(Entry fact, @Nullable Entry child, @Nullable Entry parent, @Nullable Entry right) {
        return Entry.pair(fact, child) + "+" + Entry.pair(parent, right);
    }
}

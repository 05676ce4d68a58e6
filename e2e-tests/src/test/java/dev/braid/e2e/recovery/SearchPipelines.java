package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.PARENTS;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The joins that find a row by a column or by a range. */
final class SearchPipelines {
    /** A row's range starts at its id, so no two have the same bounds. */
    private static final int WIDTH = 40;

    private SearchPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents(
                        "temporal-by-column",
                        in -> TemporalJoin.of(in.get(LEFT), in.table(PARENTS))
                                .onColumn(Entry::key, Entry::ref)
                                .failOnLate()
                                .uid(in.uid())
                                .left(Controls::join)
                                .output(),
                        all -> Entry.of(all, LEFT).stream().map(fact -> byColumn(all, fact))),
                byRange("lookup-by-range", false),
                byRange("broadcast-by-range", true));
    }

    private static String byColumn(List<Entry> all, Entry fact) {
        List<Entry> holders = Entry.fold(all.subList(0, (int) Math.max(0, fact.time() + 1)), PARENTS).values().stream()
                .filter(row -> fact.key().equals(row.ref()))
                .toList();
        return Entry.pair(fact, holders.size() == 1 ? holders.get(0) : null);
    }

    /** Its table is the right input, which has loaded when that ends. */
    private static Pipeline byRange(String name, boolean broadcast) {
        return Pipeline.ofEvents(
                name,
                in -> {
                    var join = LookupJoin.of(in.get(LEFT), in.table(RIGHT))
                            .inRange(Entry::id, Entry::id, row -> row.id() + WIDTH)
                            .loadedAtEnd()
                            .uid(in.uid());
                    return (broadcast ? join.broadcast(1_000) : join.copies(2))
                            .left(Controls::join)
                            .output();
                },
                all -> {
                    Collection<Entry> rows = Entry.fold(all, RIGHT).values();
                    return Entry.of(all, LEFT).stream()
                            .map(fact -> Entry.pair(
                                    fact,
                                    rows.stream()
                                            .filter(row -> row.id() <= fact.id() && fact.id() < row.id() + WIDTH)
                                            .max(Comparator.comparingInt(Entry::id))
                                            .orElse(null)));
                });
    }
}

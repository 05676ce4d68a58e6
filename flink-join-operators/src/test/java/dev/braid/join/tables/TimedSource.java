package dev.braid.join.tables;

import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** A source table with random settings and changes, which can say what it held at any time. */
final class TimedSource {
    private static final long TTL = 60;

    /** How the table folds its changes. */
    enum Kind {
        PLAIN,
        VERSIONED,
        MERGING,
        TRUNCATING
    }

    /** A change and its timestamp. */
    record Timed(Change<Integer, Item> change, long time) {
        long holdsFrom() {
            return change.isSnapshot() ? Long.MIN_VALUE : time;
        }
    }

    private final Kind kind;
    private final boolean expires;
    private final int keys;
    private final int refs;
    private final List<Timed> sent = new ArrayList<>();

    TimedSource(Kind kind, boolean expires, int keys, int refs) {
        this.kind = kind;
        this.expires = expires;
        this.keys = keys;
        this.refs = refs;
    }

    static TimedSource random(SplittableRandom random, int keys, int refs) {
        return new TimedSource(Kind.values()[random.nextInt(Kind.values().length)], random.nextInt(4) == 0, keys, refs);
    }

    ChangelogTable<Integer, Item> table(TableBuilder<Integer, Item> builder, String uid) {
        if (isVersioned()) {
            builder.orderByChangeVersions(Retention.processingTime(Duration.ofHours(2)));
        }
        if (kind == Kind.MERGING) {
            builder.merge(TimedSource::merge);
        } else if (kind == Kind.TRUNCATING) {
            builder.acceptTruncates();
        }
        return (expires ? builder.expireAfter(Duration.ofMillis(TTL)) : builder.keepForever()).uid(uid);
    }

    List<Timed> snapshot(SplittableRandom random, long time) {
        for (int key = 0; key < keys; key++) {
            if (random.nextInt(4) > 0) {
                sent.add(new Timed(upsert(random, key).withVersion(0).asSnapshot(), time + random.nextInt(30)));
            }
        }
        return List.copyOf(sent);
    }

    /** Versions rise with time, but for a few changes that come again from earlier in the log. */
    Timed change(SplittableRandom random, long time) {
        int key = random.nextInt(keys);
        int choice = random.nextInt(20);
        long position = choice == 1 ? time - random.nextInt(40) : time;
        Change<Integer, Item> change = choice == 0 && kind == Kind.TRUNCATING
                ? Change.truncate()
                : choice > 15 ? Change.delete(key) : upsert(random, key);
        return record(change, position, time);
    }

    List<Timed> deleteAll(long time) {
        List<Timed> deletes = new ArrayList<>();
        for (int key = 0; key < keys; key++) {
            deletes.add(record(Change.delete(key), time, time));
        }
        return deletes;
    }

    /** The fold of the changes through the given time: by time and, of equal times, by arrival. */
    Map<Integer, Item> asOf(long time) {
        Map<Integer, Item> rows = new HashMap<>();
        Map<Integer, Long> versions = new HashMap<>();
        Map<Integer, Long> written = new HashMap<>();
        long floor = -1;
        for (Timed timed : sent.stream()
                .filter(each -> each.holdsFrom() <= time)
                .sorted(Comparator.comparingLong(Timed::holdsFrom))
                .toList()) {
            Change<Integer, Item> change = timed.change();
            if (change.isTruncate()) {
                floor = Math.max(floor, change.version());
                rows.keySet().removeIf(key -> versions.get(key) <= change.version());
            } else if (!isVersioned() || change.version() > Math.max(floor, versions.getOrDefault(change.key(), -1L))) {
                Item old = rows.remove(change.key());
                if (change.isUpsert()) {
                    Item alive = old != null && isAlive(written.get(change.key()), timed.time()) ? old : null;
                    rows.put(change.key(), kind == Kind.MERGING ? merge(alive, change.value()) : change.value());
                }
                versions.put(change.key(), change.version());
                written.put(change.key(), timed.time());
            }
        }
        rows.keySet().removeIf(key -> !isAlive(written.get(key), time));
        return rows;
    }

    @Override
    public String toString() {
        return kind + (expires ? " with a TTL" : "");
    }

    private Timed record(Change<Integer, Item> change, long position, long time) {
        Timed timed = new Timed(change.withVersion(position * 100_000 + sent.size()), time);
        sent.add(timed);
        return timed;
    }

    private Change<Integer, Item> upsert(SplittableRandom random, int key) {
        Integer ref = random.nextInt(10) == 0 ? null : random.nextInt(refs);
        return Change.upsert(key, new Item(key, ref, random.nextInt(100)));
    }

    private boolean isAlive(long written, long time) {
        return !expires || time <= written + TTL;
    }

    private boolean isVersioned() {
        return kind == Kind.VERSIONED || kind == Kind.TRUNCATING;
    }

    private static Item merge(Item stored, Item incoming) {
        int before = stored == null ? 0 : stored.value();
        return new Item(incoming.id(), incoming.ref(), (3 * before + incoming.value()) % 100);
    }
}

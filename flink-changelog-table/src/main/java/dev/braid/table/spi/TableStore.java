package dev.braid.table.spi;

import dev.braid.table.internal.Lifetime;

import dev.braid.table.Change;
import dev.braid.table.spi.Entries.Entry;
import dev.braid.ttl.Retention;
import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Meters;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.index.Chunk;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/** A table inside an operator: it folds edits by their versions, and expires rows and markers. */
public final class TableStore<V> {
    /** After a restore, markers outlast their TTL by up to this long: what was in flight has not aged with them. */
    private static final long LONGEST_PAUSE = 600_000;

    private final Lane<?> lane;
    private final Rules rules;
    private final Shelf<V> shelf;
    private final Entries<V> entries;
    private final Lifetime rows;
    private final Lifetime markers;
    private final Effect.Listener onExpiry;
    private final Column expired;
    private final Column stale;
    private final Column late;

    /** A stored row, and its event time if that is known. */
    public record Held(RowBytes row, long time) {}

    /** For an operator that applies each edit as it arrives. */
    public TableStore(
            Core<?> core,
            String label,
            TypeInformation<V> type,
            Rules rules,
            Entries.Placement placement,
            Effect.Listener onExpiry)
            throws Exception {
        this(new Lane<>(core), label, type, rules, placement, onExpiry);
    }

    /** The label names the state and the metrics. */
    public TableStore(
            Lane<?> lane,
            String label,
            TypeInformation<V> type,
            Rules rules,
            Entries.Placement placement,
            Effect.Listener onExpiry)
            throws Exception {
        this(lane, label, lane.shelf(label, type), rules, placement, onExpiry);
    }

    public TableStore(
            Lane<?> lane,
            String label,
            Shelf<V> shelf,
            Rules rules,
            Entries.Placement placement,
            Effect.Listener onExpiry)
            throws Exception {
        this.lane = lane;
        this.rules = rules;
        this.onExpiry = onExpiry;
        this.shelf = shelf;
        entries = new Entries<>(shelf, placement);
        Shelf<Boolean> index = lane.shelf(label + ".expiry", Types.BOOLEAN);
        rows = new Lifetime(lane, rules.retention(), index, 0, 0);
        long pause = Math.min(rules.markers().ttl().toMillis(), LONGEST_PAUSE);
        markers = new Lifetime(lane, rules.markers(), index, 1, pause);
        Meters meters = lane.meters().of(label);
        meters.held(shelf);
        expired = meters.count("rowsExpired");
        stale = meters.count("rowsStale");
        late = meters.count("rowsLate");
        if (rows.expiry().byEventTime()) {
            lane.core().growth().watch(shelf::rowsHeld);
        }
        adoptRetention(label, rows, true);
        adoptRetention(label + ".markers", markers, false);
    }

    /** Says that the rows are those of the input with this label, so that a restore checks their keys. */
    public TableStore<V> ofInput(String label) {
        shelf.holdingRowsOf(label);
        return this;
    }

    public static IllegalStateException untimedRow(String uid) {
        return new IllegalStateException("A row that \"" + uid + "\" is to keep by event time has no"
                + " timestamp. Give its table's input a WatermarkStrategy with a timestamp assigner");
    }

    /** The result is valid until the next call. */
    public RowBytes encode(V row) throws IOException {
        return shelf.encode(row);
    }

    public V decode(RowBytes row) throws IOException {
        return shelf.decode(row);
    }

    /** Looks a row up for a change or a fact of the given time, which counts as an access. */
    public @Nullable Held read(Key key, long time) throws IOException {
        Entry entry = entries.read(key);
        if (entry == null || entry.row() == null) {
            return null;
        }
        if (rows.expiry().refreshesOnAccess() && rows.expiry().stamp(time) > entry.stamp()) {
            entries.write(key, entry.stamped(rows.expiry().stamp(time), entry.indexedAt()));
        }
        return new Held(entry.row(), rows.expiry().timeOf(entry.stamp()));
    }

    /** Whether the key has a row whose TTL is over for a fact of the given time, and that clean-up has yet to reach. */
    public boolean hasOutlived(Key key, long time) throws IOException {
        if (rows.expiry().clock() == Retention.Clock.NONE) {
            return false;
        }
        Entry entry = entries.read(key);
        return entry != null && entry.row() != null && rows.expiry().hasOutlived(entry.stamp(), time);
    }

    /** Stores an input's edit. Returns null unless it changes the table. */
    public @Nullable Effect accept(Edit<V> edit, long time) throws IOException {
        Effect effect = accept(edit, edit.isUpsert() ? encode(edit.row()) : null, time);
        return effect == null || effect.repeats() ? null : effect;
    }

    /** As {@link #apply}, for an edit from an input, which may be late. */
    public @Nullable Effect accept(Edit<?> edit, @Nullable RowBytes row, long time) throws IOException {
        if (time == Times.START
                && row != null
                && !edit.snapshot()
                && rows.expiry().byEventTime()) {
            throw untimedRow(lane.core().uid());
        }
        if (lane.isLate(groupOf(edit.key()), time)) {
            late.add(groupOf(edit.key()), 1);
        }
        return apply(edit, row, time);
    }

    /**
     * Stores the row of an upsert, or removes one.
     *
     * @return null if the edit is stale, or removes what was not there
     */
    public @Nullable Effect apply(Edit<?> edit, @Nullable RowBytes row, long time) throws IOException {
        try (Entries.Place<V> at = entries.at(edit.key())) {
            return apply(at, edit, row, time);
        }
    }

    private @Nullable Effect apply(Entries.Place<V> at, Edit<?> edit, @Nullable RowBytes row, long time)
            throws IOException {
        Key key = edit.key();
        Entry old = at.read();
        if (old != null && !supersedes(edit, old)) {
            countStale(key);
            return null;
        }
        long since = old == null ? time : lane.writeTime(time, timeOf(old));
        long version = old != null && edit.version() == Change.NO_VERSION ? old.version() : edit.version();
        RowBytes oldRow = old == null ? null : old.row();
        boolean unknown = old == null || old.has(Entry.FORGOTTEN);
        boolean forgotten = edit.op() == Edit.Op.FORGET && (oldRow != null || unknown);
        replace(
                at,
                key,
                old,
                (edit.snapshot() ? Entry.SNAPSHOT : 0) | (forgotten ? Entry.FORGOTTEN : 0),
                since,
                version,
                row);

        if (row == null && oldRow == null && !(edit.op() == Edit.Op.DELETE && rules.forgets() && unknown)) {
            return null;
        }
        return new Effect(
                edit.op(),
                key,
                oldRow,
                row != null && oldRow != null && row.sameAs(oldRow),
                edit.snapshot() && (old == null || old.has(Entry.SNAPSHOT)),
                time == Times.START ? time : lane.resultTime(groupOf(key), since));
    }

    /** Returns whether nothing is due any more. */
    public boolean expire(Chunk chunk) throws Exception {
        return rows.expire(chunk, entries, this::expireRow)
                && markers.expire(chunk, entries, (key, marker) -> entries.remove(key));
    }

    /** A time that no row's expiry by event time is before, or {@code Times.END}. */
    long nextExpiry() {
        return rows.next();
    }

    /** The event time of the last write to the key's row or marker. Empty if it has neither. */
    public OptionalLong writtenAt(Key key) throws IOException {
        Entry entry = entries.read(key);
        return entry == null ? OptionalLong.empty() : OptionalLong.of(timeOf(entry));
    }

    /** Whether the key has had a change at a later time than the edit's, and versions do not tell the two apart. */
    public boolean hasLaterChange(Edit<?> edit, long time) throws IOException {
        Entry entry = entries.read(edit.key());
        return entry != null
                && !entry.has(Entry.SNAPSHOT)
                && !rows.expiry().refreshesOnAccess()
                && timeOf(entry) > time
                && (edit.version() == Change.NO_VERSION || edit.version() == entry.version());
    }

    public Entries<V> entries() {
        return entries;
    }

    public boolean supersedes(Edit<?> edit, Entry old) {
        return rules.applies(edit.version(), edit.snapshot(), old.version(), old.has(Entry.SNAPSHOT));
    }

    public void countStale(Key key) {
        stale.add(groupOf(key), 1);
    }

    /** Removes an entry and leaves no marker. */
    public void drop(Key key, Entry entry) throws IOException {
        lifetimeOf(entry).remove(key, entry.indexedAt());
        entries.remove(key);
    }

    private void replace(
            Entries.Place<V> at,
            Key key,
            @Nullable Entry old,
            int flags,
            long time,
            long version,
            @Nullable RowBytes row)
            throws IOException {
        if (row == null && version == Change.NO_VERSION) {
            if (old != null) {
                lifetimeOf(old).remove(key, old.indexedAt());
                at.remove();
            }
            return;
        }
        Lifetime lifetime = row == null ? markers : rows;
        long stamp = lifetime.expiry().stamp(time);
        long place;
        if (old != null && (old.row() == null) == (row == null) && (stamp == Times.START || stamp >= old.indexedAt())) {
            place = old.indexedAt();
        } else {
            if (old != null) {
                lifetimeOf(old).remove(key, old.indexedAt());
            }
            place = lifetime.add(key, stamp);
        }
        at.write(new Entry(flags, stamp, version, place, row));
    }

    private void expireRow(Key key, Entry entry) throws Exception {
        long time = lane.beginOwnChange(groupOf(key), rows.timeOfExpiry(entry.stamp()));
        boolean forgets = rules.forgets();
        try (Entries.Place<V> at = entries.at(key)) {
            replace(at, key, entry, forgets ? Entry.FORGOTTEN : 0, time, entry.version(), null);
        }
        expired.add(groupOf(key), 1);
        onExpiry.accept(new Effect(forgets ? Edit.Op.FORGET : Edit.Op.DELETE, key, entry.row(), false, false, time));
    }

    /** Rebuilds an index if its clock has changed since the savepoint. Stamps of the other clock start afresh. */
    private void adoptRetention(String name, Lifetime lifetime, boolean ofRows) throws Exception {
        Retention.Clock before = lifetime.expiry().takeOver(lane.name(name));
        if (before == lifetime.expiry().clock()) {
            return;
        }
        lifetime.clear();
        entries.forEach(key -> {
            Entry entry = entries.read(key);
            if (entry != null && (entry.row() != null) == ofRows) {
                long stamp = lifetime.expiry().stamp(lifetime.expiry().restamps(before) ? Times.START : entry.stamp());
                entries.write(key, entry.stamped(stamp, lifetime.add(key, stamp)));
            }
        });
    }

    private long timeOf(Entry entry) {
        return lifetimeOf(entry).expiry().timeOf(entry.stamp());
    }

    private Lifetime lifetimeOf(Entry entry) {
        return entry.row() == null ? markers : rows;
    }

    private int groupOf(Key key) {
        return lane.groups().of(key);
    }
}

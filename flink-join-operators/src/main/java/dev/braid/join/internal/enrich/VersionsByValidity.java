package dev.braid.join.internal.enrich;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import dev.braid.engine.state.PagedState;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.enrich.PublicationLog.End;
import dev.braid.join.internal.enrich.PublicationLog.Last;
import dev.braid.join.internal.enrich.PublicationLog.Publication;
import dev.braid.join.internal.functions.BusinessTimes;
import dev.braid.table.Change;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.LateChanges;
import java.io.IOException;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * A table's versions in two times: that of their publication, and the business time from which they are valid. A key's
 * changes wait in its {@link PublicationLog} until their time has closed, and then enter its {@link ValidRows} in that
 * order. What a fact finds follows from times alone, never from whether pruning has run.
 */
public final class VersionsByValidity<V> {
    /** The first time at which pruning runs. */
    private static final long SOON = Times.LOADED + 1;

    /**
     * What the join was told.
     *
     * @param lookBack no fact asks for a business time more than this before its event time
     * @param asTheyCome whether changes take effect on arrival, as in a lookup
     */
    public record Settings<V>(
            TypeInformation<V> type,
            FoldRules rules,
            KeySelector<V, Instant> validFrom,
            Ages ages,
            long lookBack,
            boolean asTheyCome) {}

    private final OperatorContext<?> context;
    private final Settings<V> settings;
    private final Ages ages;
    private final PagedState<V> rows;
    private final PagedState<V> logs;
    private final TimeIndex<V> due;
    private final KeyGroupCounter stale;
    private final KeyGroupCounter pruned;
    private final KeyGroupCounter late;
    private final LateChanges lateChanges;

    /** No fact to come is at or before this time. */
    private long prunedThrough = Times.START;

    public VersionsByValidity(OperatorContext<?> context, Settings<V> settings) throws Exception {
        this.context = context;
        this.settings = settings;
        this.ages = settings.ages();
        rows = context.storage()
                .pagedState("table.valid", context.serializer(settings.type()))
                .holdingRowsOf(JoinSide.TABLE);
        logs = rows.sibling("table.published").holdingRowsOf(JoinSide.TABLE);
        due = new TimeIndex<>(logs, 0);
        OperatorMetrics metrics = context.metrics().of(JoinSide.TABLE);
        metrics.gauge("rowsHeld", () -> rows.rowsHeld() + logs.rowsHeld());
        metrics.gauge("bytesHeld", () -> rows.bytesHeld() + logs.bytesHeld());
        late = metrics.count("rowsLate");
        stale = metrics.count("rowsStale");
        pruned = metrics.count("rowsExpired");
        lateChanges = new LateChanges(context);
        followChangedSpans();
    }

    /** Records a change that came when the table's time was closed through {@code closed}. */
    public void add(KeyedChange<V> given, long time, long closed) throws Exception {
        KeyedChange<V> change = settings.asTheyCome() ? given : settings.rules().forHistory(given);
        Key key = change.key();
        if (change.isUpsert()) {
            // Asked now, so that a row whose time cannot be read never reaches a checkpoint.
            settings.validFrom().getKey(change.row());
        }
        try (PublicationLog<V> log = logOf(key)) {
            // Compaction leaves a key's last record, so what it has removed precedes the first that is read.
            boolean followsGap = change.afterGap() && !change.snapshot() && log.isEmpty();
            long from =
                    settings.asTheyCome() ? placeInLookup(log, followsGap) : publicationTime(log, change, time, closed);
            if (followsGap) {
                log.noteGapUntil(from);
            }
            var publication = new Publication(
                    from,
                    change.version(),
                    time != Times.START || from <= Times.LOADED ? time : from,
                    change.snapshot(),
                    change.op() == KeyedChange.Op.FORGET,
                    change.isUpsert() ? rows.encode(change.row()) : null);
            if (settings.asTheyCome()) {
                take(key, log, publication);
            } else {
                log.addPending(publication);
            }
            schedule(key, log);
            if (!settings.asTheyCome() && from <= closed && closed > Times.LOADED) {
                late.add(groupOf(key), 1);
                lateChanges.report(closed);
            }
        }
    }

    /** Returns null if the answer is unknown. The table's time must be closed through the fact's. */
    public @Nullable Found<V> validAt(Key key, long time, Instant businessTime) throws Exception {
        long publishedBy = settings.asTheyCome() ? Times.END - 1 : time;
        try (PublicationLog<V> log = logOf(key)) {
            while (log.firstPendingTime() <= publishedBy) {
                take(key, log, log.takePending());
            }
            Last last = log.last();
            if (last != null && last.time() <= publishedBy && time >= expiryOf(last)) {
                return missAfter(expiryOf(last), true, time);
            }
            End end = log.endAsOf(publishedBy);
            ValidRows.Version<V> version;
            try (ValidRows<V> valid = rowsOf(key)) {
                version = valid.find(businessTime, publishedBy, end == null ? 0 : end.life() + 1);
            }
            long gap = log.gapUntil();
            if (gap != Times.START
                    && (end == null || end.time() < gap)
                    && (version == null || version.published() <= gap)) {
                return null;
            } else if (version == null) {
                return end == null ? Found.none(Miss.NO_VERSION_YET) : missAfter(end.since(), end.expired(), time);
            }
            boolean tooOld = version.validFrom() != Times.START
                    && BusinessTimes.millis(businessTime) > Ages.end(version.validFrom(), ages.maxAge());
            long published = settings.asTheyCome() ? Times.START : version.published();
            return tooOld ? Found.none(Miss.TOO_OLD) : Found.row(version.row(), published);
        }
    }

    /** Frees what no fact after {@code through} can see, and returns whether nothing is due any more. */
    public boolean prune(long through, WorkBudget budget) throws Exception {
        // A table does not expire because the input ends.
        if (through <= Times.LOADED || through == Times.END) {
            return true;
        }
        prunedThrough = through;
        return due.drain(through, budget, entry -> {
            Key key = Key.of(entry.id());
            try (PublicationLog<V> log = logOf(key)) {
                // The first step is taken whatever the budget says, so that every visit makes progress.
                long next = work(key, log, through);
                while (next <= through && !budget.isSpent()) {
                    budget.visited();
                    next = work(key, log, through);
                }
                log.setScheduledAt(next);
                return next;
            }
        });
    }

    /** A lookup's changes are all published before any real time. It tells apart only a gap and what follows it. */
    private static long placeInLookup(PublicationLog<?> log, boolean followsGap) throws IOException {
        long gap = log.gapUntil();
        return followsGap || gap != Times.START ? gap + 1 : Times.START;
    }

    private long publicationTime(PublicationLog<V> log, KeyedChange<V> change, long time, long closed)
            throws IOException {
        boolean needsTime = change.isUpsert() && !change.snapshot();
        if (time == Times.END || (time == Times.START && needsTime)) {
            throw new JobStoppedException("A table row of \"" + context.uid() + "\" has no timestamp, which is the"
                    + " time of its publication. Give the table's input a WatermarkStrategy with a timestamp"
                    + " assigner, mark the row as a snapshot row, or use a LookupJoin");
        }
        Last last = log.last();
        if (change.snapshot() && (last == null || last.snapshot())) {
            return Times.START;
        }
        long newest = Math.max(log.lastPendingTime(), last == null ? Times.START : last.time());
        return time != Times.START ? time : Math.min(Times.plus(Math.max(newest, closed), 1), Times.END - 1);
    }

    /** Takes the key's next change. One that is late counts as published with the one before it. */
    private void take(Key key, PublicationLog<V> log, Publication change) throws Exception {
        Last last = log.last();
        if (last != null
                && !settings.rules().applies(change.version(), change.snapshot(), last.version(), last.snapshot())) {
            stale.add(groupOf(key), 1);
            return;
        }
        if (last != null && Math.max(change.time(), change.since()) >= expiryOf(last)) {
            last = expire(log, last);
        }
        long time = last == null ? change.time() : Math.max(change.time(), last.time());
        long version = change.version() == Change.NO_VERSION && last != null ? last.version() : change.version();
        log.setLast(new Last(time, version, change.since(), change.snapshot(), change.row() != null));
        if (change.row() == null) {
            log.endLife(time, change.since(), change.expired());
            return;
        }
        Instant validFrom = settings.validFrom().getKey(rows.decode(change.row()));
        try (ValidRows<V> valid = rowsOf(key)) {
            pruned.add(groupOf(key), valid.add(validFrom, time, log.life(), change.row(), prunedThrough));
        }
    }

    /** The first time at which the key's last row has outlived the table's TTL. */
    private long expiryOf(Last last) {
        return last.alive() && last.since() != Times.START
                ? Times.plus(Ages.end(last.since(), ages.ttl()), 1)
                : Times.END;
    }

    private Last expire(PublicationLog<V> log, Last last) throws IOException {
        long time = settings.asTheyCome() ? last.time() : Math.max(expiryOf(last), last.time());
        log.endLife(time, expiryOf(last), true);
        Last ended = new Last(time, last.version(), last.since(), last.snapshot(), false);
        log.setLast(ended);
        return ended;
    }

    private Found<V> missAfter(long end, boolean expired, long time) {
        boolean forgotten = end != Times.START && time > Ages.end(end, ages.remembered());
        return Found.none(forgotten ? Miss.NO_VERSION_YET : expired ? Miss.TOO_OLD : Miss.DELETED);
    }

    /**
     * Does one piece of the key's work that is due by {@code through}, and returns that time. If none is due it returns
     * when some will be. Each kind waits for those before it, whose effects it must know.
     */
    private long work(Key key, PublicationLog<V> log, long through) throws Exception {
        long pending = log.firstPendingTime();
        if (pending <= through) {
            take(key, log, log.takePending());
            return through;
        }
        Last last = log.last();
        long expiry = last == null ? Times.END : expiryOf(last);
        if (last != null && last.alive() && last.since() == Times.START && ages.ttl() != Long.MAX_VALUE) {
            // As in any table, what has no time starts to age with the first time that closes.
            log.setLast(new Last(last.time(), last.version(), through, last.snapshot(), true));
            return through;
        } else if (last != null && expiry <= through) {
            expire(log, last);
            return through;
        }
        long ends = retireEnd(key, log, through);
        if (ends <= through) {
            return through;
        }
        try (ValidRows<V> valid = rowsOf(key)) {
            long hidden = valid.firstHiddenAt(settings.lookBack());
            if (hidden <= through) {
                valid.removeFirst();
                pruned.add(groupOf(key), 1);
                return through;
            }
            return Math.min(Math.min(pending, expiry), Math.min(ends, hidden));
        }
    }

    /** As {@link #work}, for the oldest end: its rows go when it has closed, and it goes when it tells nothing more. */
    private long retireEnd(Key key, PublicationLog<V> log, long through) throws IOException {
        End end = log.firstEnd();
        if (end == null) {
            return Times.END;
        } else if (!end.purged()) {
            if (end.time() <= through) {
                try (ValidRows<V> valid = rowsOf(key)) {
                    pruned.add(groupOf(key), valid.removeLife(end.life()));
                }
                long since = end.since() == Times.START ? through : end.since();
                log.setEnd(new End(end.time(), end.life(), since, end.expired(), true));
            }
            return end.time();
        }
        End next = log.endAfter(end);
        long until = next != null ? next.time() : Ages.end(end.since(), ages.marked());
        if (until <= through) {
            log.removeEnd(end);
            Last last = log.last();
            if (next == null && (last == null || !last.alive())) {
                log.forgetLives();
            }
        }
        return until;
    }

    /** A key that has changed is looked at once that change has closed, which then finds when its other work is due. */
    private void schedule(Key key, PublicationLog<V> log) throws IOException {
        long time = settings.asTheyCome() ? SOON : Math.max(log.firstPendingTime(), SOON);
        visitBy(key, log, time);
    }

    private void visitBy(Key key, PublicationLog<V> log, long time) throws IOException {
        long place = log.scheduledAt();
        if (time < place) {
            if (place != Times.END) {
                due.remove(key, place);
            }
            due.put(key, time, 0, 0, null);
            log.setScheduledAt(time);
        }
    }

    /** Under a shorter span every key needs an earlier look. A longer look back would ask for rows that are gone. */
    private void followChangedSpans() throws Exception {
        KeyGroupCounters counters = context.storage().counters();
        long lookBack = Ages.replaceSpan(counters, "table.lookBack", settings.lookBack());
        if (lookBack >= 0 && lookBack < settings.lookBack() && context.time().reached() > Times.LOADED) {
            throw new JobStoppedException("\"" + context.uid() + "\" has kept versions for a look back of "
                    + Times.span(lookBack) + ", so it cannot answer for a longer one. Put that back, or give the join"
                    + " and its table's source new uids, to read the table again");
        }
        if (ages.storeAndCheckShortened(counters, JoinSide.TABLE) || lookBack > settings.lookBack()) {
            logs.forEachKey(key -> {
                try (PublicationLog<V> log = logOf(key)) {
                    visitBy(key, log, SOON);
                }
            });
        }
    }

    private PublicationLog<V> logOf(Key key) throws IOException {
        return new PublicationLog<>(logs.open(key));
    }

    private ValidRows<V> rowsOf(Key key) throws IOException {
        return new ValidRows<>(rows.open(key));
    }

    private int groupOf(Key key) {
        return context.storage().groups().of(key);
    }
}

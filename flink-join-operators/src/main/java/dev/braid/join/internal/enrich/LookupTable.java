package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.join.internal.JoinSide;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.ttl.Retention;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/** A lookup join's table, with a second one that remembers for a while how each key lost its row. */
public final class LookupTable<V> {
    /** For how long a delete is told from a key that never was, unless the user says. */
    public static final Duration REMEMBER_DELETES = Duration.ofDays(1);

    private final CurrentRows<V> rows;

    /** True for a row that expired, false for one that was deleted. */
    private final CurrentRows<Boolean> gone;

    public LookupTable(CurrentRows.Home home, TypeInformation<V> type, FoldRules ofRows, Retention rememberDeletes)
            throws Exception {
        FoldRules remembering = new FoldRules(rememberDeletes, false, FoldRules.NO_MARKERS, false);
        gone = home.open("gone", Types.BOOLEAN, remembering, true, key -> {});
        rows = home.open(JoinSide.TABLE, type, ofRows, false, key -> remember(key, true));
    }

    /** A user's span for which deletes are remembered. One too long to add to a time is for ever. */
    public static Retention remembering(Duration span) {
        long millis = Times.positiveMillis(span, "rememberDeletes");
        return millis > Long.MAX_VALUE / 2 ? Retention.forever() : Retention.processingTime(span);
    }

    public Found<V> find(Key key, long time) throws Exception {
        if (key.isNull()) {
            return Found.none(Miss.NULL_KEY);
        }
        Found<V> found = rows.read(key, time);
        if (found != null) {
            return found;
        }
        Found<Boolean> trace = gone.read(key, time);
        if (trace == null || trace.miss() != null) {
            return Found.none(Miss.NO_VERSION_YET);
        }
        return Found.none(Boolean.TRUE.equals(trace.row()) ? Miss.TOO_OLD : Miss.DELETED);
    }

    public void apply(KeyedChange<V> change, long time) throws Exception {
        CurrentRows.Outcome outcome = rows.apply(change, time);
        if (outcome != CurrentRows.Outcome.NEITHER) {
            remember(change.key(), outcome == CurrentRows.Outcome.ADDED ? null : change.op() == KeyedChange.Op.FORGET);
        }
    }

    public boolean expire(WorkBudget budget) throws Exception {
        return rows.expire(budget) && gone.expire(budget);
    }

    private void remember(Key key, @Nullable Boolean expired) throws Exception {
        gone.apply(KeyedChange.of(key, expired), Times.START);
    }
}

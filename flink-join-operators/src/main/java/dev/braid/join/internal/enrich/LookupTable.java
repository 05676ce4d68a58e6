package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Rules;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.index.Chunk;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/** A lookup join's table, with a second one that remembers for a while how each key lost its row. */
final class LookupTable<V> {
    private final CurrentRows<V> rows;

    /** True for a row that expired, false for one that was deleted. */
    private final CurrentRows<Boolean> gone;

    LookupTable(CurrentRows.Home home, EnrichmentPlan<?, V, ?> plan) throws Exception {
        Rules remembering = new Rules(plan.rememberDeletes(), false, Rules.NO_MARKERS, false);
        gone = home.open("gone", Types.BOOLEAN, remembering, true, key -> {});
        rows = home.open(EnrichmentPlan.TABLE, plan.valueType(), plan.rules(), false, key -> remember(key, true));
    }

    Found<V> find(Key key, long time) throws Exception {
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

    void apply(Edit<V> edit, long time) throws Exception {
        CurrentRows.Outcome outcome = rows.apply(edit, time);
        if (outcome != CurrentRows.Outcome.NEITHER) {
            remember(edit.key(), outcome == CurrentRows.Outcome.ADDED ? null : edit.op() == Edit.Op.FORGET);
        }
    }

    boolean expire(Chunk chunk) throws Exception {
        return rows.expire(chunk) && gone.expire(chunk);
    }

    private void remember(Key key, @Nullable Boolean expired) throws Exception {
        gone.apply(Edit.of(key, expired), Times.START);
    }
}

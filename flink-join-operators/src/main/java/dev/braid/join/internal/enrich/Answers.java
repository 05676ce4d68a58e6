package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Meters;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** The way out for a fact: its match or miss is counted, and goes through the joiner if the join's type has it. */
final class Answers<F, V, O> {
    private final Core<O> core;
    private final Joining<F, V, O> joining;
    private final boolean emitsMisses;
    private final Column matched;
    private final Map<Miss, Column> missed = new EnumMap<>(Miss.class);

    Answers(Core<O> core, EnrichmentPlan<F, V, O> plan) throws Exception {
        this.core = core;
        this.joining = plan.joining().open(core);
        this.emitsMisses = plan.emitsMisses();
        this.matched = core.meters().of(EnrichmentPlan.FACT).count("rowsMatched");
        Meters misses = core.meters().of("miss");
        for (Miss reason : Miss.values()) {
            missed.put(reason, misses.count(metricOf(reason)));
        }
    }

    void give(Key key, int group, F fact, long factTime, Found<V> found, long resultTime) throws Exception {
        Miss miss = found.miss();
        (miss == null ? matched : Objects.requireNonNull(missed.get(miss))).add(group, 1);
        if (miss == null || emitsMisses) {
            O result = joining.join(key, fact, factTime, found, resultTime);
            if (result != null) {
                core.emit(result, resultTime);
            }
        }
    }

    private static String metricOf(Miss reason) {
        return switch (reason) {
            case NULL_KEY -> "nullKey";
            case NO_VERSION_YET -> "noVersionYet";
            case DELETED -> "deleted";
            case TOO_OLD -> "tooOld";
        };
    }
}

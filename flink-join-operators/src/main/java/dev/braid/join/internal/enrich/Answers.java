package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** The way out for a fact: its match or miss is counted, and goes through the joiner if the join's type has it. */
final class Answers<F, V, O> {
    private final OperatorContext<O> context;
    private final Joining<F, V, O> joining;
    private final boolean emitsMisses;
    private final KeyGroupCounter matched;
    private final Map<Miss, KeyGroupCounter> missed = new EnumMap<>(Miss.class);

    Answers(OperatorContext<O> context, EnrichmentPlan<F, V, O> plan) throws Exception {
        this.context = context;
        this.joining = plan.joining().open(context);
        this.emitsMisses = plan.emitsMisses();
        this.matched = context.metrics().of(EnrichmentPlan.FACT).count("rowsMatched");
        OperatorMetrics misses = context.metrics().of("miss");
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
                context.emit(result, resultTime);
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

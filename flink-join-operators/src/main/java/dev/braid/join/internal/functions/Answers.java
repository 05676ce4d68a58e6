package dev.braid.join.internal.functions;

import dev.braid.join.Found;
import dev.braid.join.JoinOutput;
import dev.braid.join.JoinPredicate;
import dev.braid.join.Miss;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/** The way out for a fact: its match or miss is counted, and goes through the joiner if the join's type has it. */
public final class Answers<F, V, O> {
    private final JoinOutput<O> output;
    private final Joining<F, V, O> joining;
    private final @Nullable JoinPredicate<F, V> condition;
    private final boolean emitsMisses;
    private final Counter matched;
    private final Map<Miss, Counter> missed = new EnumMap<>(Miss.class);

    public Answers(JoinOutput<O> output, EnrichmentPlan<F, V, O> plan) throws Exception {
        this.output = output;
        this.joining = plan.joining().open(output);
        this.condition = plan.condition() == null ? null : output.adopt(plan.condition());
        this.emitsMisses = plan.emitsMisses();
        this.matched = output.counter("fact.rowsMatched");
        for (Miss reason : Miss.values()) {
            missed.put(reason, output.counter("miss." + metricOf(reason)));
        }
    }

    public void give(F fact, long factTime, Found<V> inTable, long resultTime) throws Exception {
        V row = inTable.row();
        boolean fails = row != null && condition != null && !condition.test(fact, row);
        Found<V> found = fails ? Found.none(Miss.CONDITION_FAILED) : inTable;
        Miss miss = found.miss();
        (miss == null ? matched : Objects.requireNonNull(missed.get(miss))).inc();
        if (miss == null || emitsMisses) {
            O result = joining.join(fact, factTime, found, resultTime);
            if (result != null) {
                output.emit(result, resultTime);
            }
        }
    }

    private static String metricOf(Miss reason) {
        return switch (reason) {
            case NULL_KEY -> "nullKey";
            case NO_VERSION_YET -> "noVersionYet";
            case DELETED -> "deleted";
            case TOO_OLD -> "tooOld";
            case CONDITION_FAILED -> "conditionFailed";
            case AMBIGUOUS -> "ambiguous";
        };
    }
}

package dev.braid.view.sql.internal.run;

import dev.braid.engine.takeover.StoredOperators;
import dev.braid.view.spi.Fills;
import dev.braid.view.spi.Lineage;
import dev.braid.view.sql.internal.plan.model.Relation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What the savepoint that a job is set to start from says of the job that took it, if it can be read here. This matters
 * only for state from before jobs recorded their readers. Any later state says the same for itself, on the cluster.
 */
final class RestoredJob {
    private final StreamExecutionEnvironment env;
    private final StoredOperators operators;

    RestoredJob(StreamExecutionEnvironment env, StoredOperators operators) {
        this.env = env;
        this.operators = operators;
        Fills.expectNoNewReaders(env, isKnown());
    }

    boolean isKnown() {
        return !operators.isEmpty();
    }

    /** Whether it is known to have lacked a table or a view. */
    boolean lacks(Relation relation) {
        return isKnown() && !operators.has(relation.uid("readers"));
    }

    /** Whether it is known to have lacked a reader that goes by its uid. The job then expects a fill. */
    boolean lacksReader(String id) {
        boolean lacks = isKnown() && Lineage.isOfScript(id) && !operators.has(id);
        if (lacks) {
            Fills.expectNoNewReaders(env, false);
        }
        return lacks;
    }

    /** Takes note of a table or a view of the new job. */
    void expect(Relation relation) {
        if (lacks(relation)) {
            Fills.expectNoNewReaders(env, false);
        }
    }

    /** Whether a relation had ended, with no such operator behind it. Flink lets none be added to a finished task. */
    boolean endedWithout(Relation relation, String uid) {
        return isKnown() && operators.hasFinished(relation.uid("readers")) && !operators.has(uid);
    }
}

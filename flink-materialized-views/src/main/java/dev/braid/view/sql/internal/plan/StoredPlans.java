package dev.braid.view.sql.internal.plan;

import java.util.function.Function;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Chooses among the plans of a query. */
public final class StoredPlans {
    /** For a job that restores nothing. */
    public static final StoredPlans NONE = new StoredPlans();

    private StoredPlans() {}

    public static StoredPlans of(StreamExecutionEnvironment env) {
        return NONE;
    }

    Relation choose(Function<PlanVersion, Relation> planner) {
        return planner.apply(PlanVersion.CURRENT);
    }
}

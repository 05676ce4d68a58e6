package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import java.util.List;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rel.rules.ProjectJoinTransposeRule;
import org.apache.calcite.rel.rules.PushProjector;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.RelBuilder;

/**
 * Moves filters towards the sources and drops unused columns, both of which shrink state. Joins keep the order in which
 * they were written unless another gives more of them a key. The same text always gives the same operators.
 */
public final class Optimizer {
    private static final HepProgram RULES = HepProgram.builder()
            .addMatchOrder(HepMatchOrder.TOP_DOWN)
            .addRuleCollection(List.of(
                    CoreRules.FILTER_INTO_JOIN,
                    CoreRules.JOIN_CONDITION_PUSH,
                    CoreRules.FILTER_PROJECT_TRANSPOSE,
                    CoreRules.FILTER_SET_OP_TRANSPOSE,
                    CoreRules.FILTER_MERGE,
                    CoreRules.PROJECT_MERGE,
                    CoreRules.PROJECT_REMOVE))
            .build();
    private static final HepProgram TIDY = HepProgram.builder()
            // The trimmer leaves in a join's inputs the columns that only their filters needed.
            .addRuleInstance(ProjectJoinTransposeRule.Config.DEFAULT
                    .withPreserveExprCondition(PushProjector.ExprCondition.FALSE)
                    .toRule())
            .addRuleCollection(
                    List.of(CoreRules.FILTER_PROJECT_TRANSPOSE, CoreRules.PROJECT_MERGE, CoreRules.PROJECT_REMOVE))
            .build();

    private Optimizer() {}

    public static RelNode optimize(RelNode rel, RelBuilder builder, ScriptCatalog catalog, PlanVersion version) {
        RelNode pushed = apply(RULES, rel);
        if (version == PlanVersion.FIRST) {
            return trim(pushed, builder);
        }
        StreamJoins streams = new StreamJoins(builder, scan -> Rels.scanned(scan, catalog).stream());
        return OrJoins.apply(trim(new JoinOrder(streams).apply(pushed), builder), streams);
    }

    /** How many joins of a plan would try every pair once it is optimized, if it read only tables. */
    public static long keylessJoins(RelNode rel, RelBuilder builder) {
        return JoinOrder.keyless(new JoinOrder(new StreamJoins(builder, scan -> false)).apply(apply(RULES, rel)));
    }

    private static RelNode trim(RelNode rel, RelBuilder builder) {
        return apply(TIDY, new RelFieldTrimmer(null, builder).trim(rel));
    }

    private static RelNode apply(HepProgram program, RelNode rel) {
        HepPlanner planner = new HepPlanner(program, null, true, null, RelOptCostImpl.FACTORY);
        planner.setRoot(rel);
        return planner.findBestExp();
    }
}

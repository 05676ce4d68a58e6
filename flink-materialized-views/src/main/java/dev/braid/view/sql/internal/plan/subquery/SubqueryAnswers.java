package dev.braid.view.sql.internal.plan.subquery;

import dev.braid.view.sql.internal.plan.algebra.Conditions;
import dev.braid.view.sql.internal.plan.algebra.Guards;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;

/** Puts answers in the place of an expression's subqueries, and tells each subquery what guards it. */
final class SubqueryAnswers {
    /** Joins a subquery to the rows, and gives its answer, which need be right only where the guards hold. */
    interface Evaluation {
        RexNode evaluate(RexSubQuery subquery, List<RexNode> operands, List<RexNode> guards);
    }

    private record Answer(RexNode value, List<RexNode> guards) {}

    private final RexBuilder rex;
    private final PlanVersion version;
    private final Evaluation evaluation;
    private final Map<RexNode, List<Answer>> answers = new HashMap<>();

    SubqueryAnswers(RexBuilder rex, PlanVersion version, Evaluation evaluation) {
        this.rex = rex;
        this.version = version;
        this.evaluation = evaluation;
    }

    RexNode replace(RexNode expression, List<RexNode> guards) {
        return expression.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                boolean plain = version == PlanVersion.FIRST || RexUtil.SubQueryFinder.find(call) == null;
                return plain ? super.visitCall(call) : replaceOperands(call, guards);
            }

            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                List<Answer> known = answers.computeIfAbsent(subquery, added -> new ArrayList<>());
                for (Answer answer : known) {
                    if (guards.containsAll(answer.guards)) {
                        return answer.value;
                    }
                }
                boolean risky = Conditions.mayFail(subquery.rel)
                        || subquery.getOperands().stream().anyMatch(Conditions::mayFail);
                List<RexNode> needed = risky ? guards : List.of();
                RexNode value = evaluation.evaluate(subquery, visitList(subquery.getOperands()), needed);
                known.add(new Answer(value, needed));
                return value;
            }
        });
    }

    private RexNode replaceOperands(RexCall call, List<RexNode> guards) {
        List<RexNode> operands = new ArrayList<>();
        for (RexNode operand : call.getOperands()) {
            List<RexNode> own = new ArrayList<>(guards);
            if (RexUtil.SubQueryFinder.find(operand) != null) {
                own.addAll(Guards.ofNextOperand(rex, call, operands));
                // A second numbering of the rows might break ties in another way.
                own.removeIf(RexOver::containsOver);
            }
            operands.add(replace(operand, own));
        }
        return call.clone(call.getType(), operands);
    }
}

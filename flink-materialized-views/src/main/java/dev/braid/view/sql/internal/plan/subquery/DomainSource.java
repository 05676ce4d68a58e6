package dev.braid.view.sql.internal.plan.subquery;

import dev.braid.view.sql.internal.plan.algebra.Conditions;
import dev.braid.view.sql.internal.plan.algebra.Guards;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.algebra.TableReads;
import dev.braid.view.sql.internal.plan.optimize.JoinOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;

/**
 * Draws the outer values for which the subqueries of one filter or projection are computed.
 *
 * @param outer the domain of that filter or projection itself
 * @param base its rows that meet its conditions without subqueries
 * @param narrowed those of them that the semi and anti joins so far have left
 */
record DomainSource(RelBuilder b, SubqueryDomain outer, RelNode base, RelNode narrowed) {

    /** A domain that is drawn from earlier answers doubles the plan, so past this size only the row guards it. */
    private static final int MOST_READS = 128;

    RelNode all(List<Integer> columns, boolean mayBeWider) {
        RelNode values = b.push(base).project(b.fields(columns)).distinct().build();
        return mayBeWider && values instanceof Aggregate distinct
                ? distinct.withHints(List.of(JoinOrder.MAY_BE_WIDER))
                : values;
    }

    /** Whether the written query spares a subquery some rows of the base. */
    boolean areGuarded(List<RexNode> guards) {
        return !guards.isEmpty() || outer.guarded() || !narrowed.equals(base);
    }

    /** @param answered the rows with the answers of the earlier subqueries, which the guards may read */
    RelNode guarded(List<Integer> columns, List<RexNode> guards, RelNode answered) {
        int width = Rels.width(base);
        List<RexNode> plain = guards.stream()
                .takeWhile(guard -> Conditions.columns(guard).length() <= width)
                .toList();
        boolean readsAnswers = plain.size() < guards.size() && TableReads.count(answered) <= MOST_READS;
        b.push(readsAnswers ? answered : TableReads.count(narrowed) <= MOST_READS ? narrowed : base);
        List<RexNode> row = new ArrayList<>(b.fields(columns));
        row.add(Guards.only(b.getRexBuilder(), readsAnswers ? guards : plain, b.literal(true)));
        // Above the DISTINCT, the filter cannot be pushed down to rows that the guards themselves must not see.
        return b.project(row)
                .distinct()
                .filter(b.field(columns.size()))
                .project(b.fields().subList(0, columns.size()))
                .build();
    }
}

package dev.braid.view.sql.internal.plan.algebra;

import dev.braid.view.sql.internal.code.Unsupported;
import java.util.IdentityHashMap;
import org.apache.calcite.rel.RelNode;

/** Bounds how often one query reads tables. Each read becomes operators of the job, and rewrites multiply them. */
public final class TableReads {
    public static final int MOST = 1_000;

    private TableReads() {}

    /** Once subqueries are joins, each of which may read the rows around it again. */
    public static void check(RelNode plan) {
        if (!fits(plan)) {
            throw new Unsupported(tooMany());
        }
    }

    public static boolean fits(RelNode plan) {
        return count(plan) <= MOST;
    }

    /** The times that a plan reads tables, or some number past the limit. */
    public static long count(RelNode plan) {
        return count(plan, new IdentityHashMap<>());
    }

    private static long count(RelNode plan, IdentityHashMap<RelNode, Long> known) {
        Long reads = known.get(plan);
        if (reads == null) {
            reads = plan.getInputs().isEmpty()
                    ? 1
                    : plan.getInputs().stream()
                            .mapToLong(input -> count(input, known))
                            .sum();
            reads = Math.min(reads, MOST + 1);
            known.put(plan, reads);
        }
        return reads;
    }

    public static String tooMany() {
        return "a query may read tables " + MOST + " times, counting each use of a WITH query and each"
                + " subquery's use of the rows around it; make views of the parts that it repeats";
    }
}

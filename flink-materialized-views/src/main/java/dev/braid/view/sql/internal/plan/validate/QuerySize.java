package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.TableReads;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlCase;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a query that would grow too large to plan. Calcite writes out a WITH query at each use, and an operand of
 * NULLIF and its like at each mention, so a few lines can stand for millions of nodes. Here each is measured once.
 */
public final class QuerySize {
    private static final int MOST_TERMS = 250_000;
    private static final int MOST_COPIES = 4_096;

    /** Calcite rewrites these into expressions that mention their first operand twice. */
    private static final Set<String> DOUBLE_FIRST = Set.of("NULLIF", "BETWEEN ASYMMETRIC", "NOT BETWEEN ASYMMETRIC");

    /** The same for every operand but the last. */
    private static final Set<String> DOUBLE_LEADING = Set.of("COALESCE", "IFNULL");

    /** The same for every operand. */
    private static final Set<String> DOUBLE_ALL =
            Set.of("IS DISTINCT FROM", "IS NOT DISTINCT FROM", "BETWEEN SYMMETRIC", "NOT BETWEEN SYMMETRIC");

    /** These compare each operand with each other one. */
    private static final Set<String> PAIRWISE = Set.of("GREATEST", "LEAST");

    /** The parser shares the subject of a CASE among its branches. */
    private final IdentityHashMap<SqlNode, Size> measured = new IdentityHashMap<>();

    private Map<String, Size> withQueries = new HashMap<>();

    /** {@code copies} is the most times that Calcite writes out any one term. */
    private record Size(long reads, long terms, long copies) {
        static final Size NONE = new Size(0, 0, 0);
        static final Size TERM = new Size(0, 1, 1);
        static final Size READ = new Size(1, 1, 1);

        Size withCopies(long least) {
            return new Size(reads, terms, Math.max(copies, least));
        }

        /** Calcite shares a subquery among the mentions of its operand. */
        Size plus(Size other, long mentions) {
            return new Size(
                    reads + other.reads,
                    terms + mentions * other.terms,
                    Math.max(copies, other.terms == 1 ? 1 : mentions * other.copies));
        }
    }

    private QuerySize() {}

    /** Before Calcite has rewritten anything. */
    public static void check(SqlNode query) {
        new QuerySize().of(query);
    }

    private Size of(@Nullable SqlNode node) {
        if (node == null) {
            return Size.NONE;
        }
        Size size = measured.get(node);
        if (size == null) {
            size = checked(node, measure(node));
            measured.put(node, size);
        }
        return size;
    }

    private static Size checked(SqlNode node, Size size) {
        if (size.reads > TableReads.MOST) {
            throw new Unsupported(node.getParserPosition(), TableReads.tooMany());
        }
        if (size.copies > MOST_COPIES) {
            throw new Unsupported(
                    node.getParserPosition(),
                    "COALESCE, NULLIF, GREATEST, BETWEEN and their like repeat their operands, and an expression may"
                            + " be repeated " + MOST_COPIES + " times; compute it in a view of its own");
        }
        if (size.terms > MOST_TERMS) {
            throw new Unsupported(
                    node.getParserPosition(),
                    "a query may have " + MOST_TERMS + " terms, counting each use of a WITH query, and the operands"
                            + " of CASE, BETWEEN, COALESCE and their like at each comparison; split it into views");
        }
        return size;
    }

    private Size measure(SqlNode node) {
        if (node instanceof SqlWith with) {
            Map<String, Size> outer = withQueries;
            withQueries = new HashMap<>(outer);
            for (SqlNode each : with.withList) {
                SqlWithItem item = (SqlWithItem) each;
                withQueries.put(upper(item.name.getSimple()), of(item.query));
            }
            Size body = of(with.body);
            withQueries = outer;
            return body;
        }

        List<? extends @Nullable SqlNode> parts = node instanceof SqlCall call
                ? call.getOperandList()
                : node instanceof SqlNodeList list ? list : List.of();
        Size size = Size.TERM;
        for (int i = 0; i < parts.size(); i++) {
            SqlNode part = parts.get(i);
            size = size.plus(isTable(node, part) ? table(part) : of(part), mentions(node, i));
        }
        // A CASE that has a subject compares it in each branch.
        return node instanceof SqlCase choice
                        && choice.getWhenOperands().size() > 1
                        && choice.getWhenOperands().stream().allMatch(when -> when.getKind() == SqlKind.EQUALS)
                ? size.withCopies(2 * of(choice.getWhenOperands()).copies)
                : size;
    }

    @SuppressWarnings("ReferenceEquality") // Which of its operands it is.
    private static boolean isTable(SqlNode parent, @Nullable SqlNode part) {
        return (parent instanceof SqlSelect select && part == select.getFrom())
                || (parent instanceof SqlJoin join && (part == join.getLeft() || part == join.getRight()))
                || parent.getKind() == SqlKind.EXPLICIT_TABLE;
    }

    private Size table(@Nullable SqlNode from) {
        if (from instanceof SqlCall aliased && aliased.getKind() == SqlKind.AS) {
            return table(aliased.operand(0));
        }
        return from instanceof SqlIdentifier name
                ? withQueries.getOrDefault(upper(name.names.get(0)), Size.READ)
                : of(from);
    }

    private static long mentions(SqlNode node, int operand) {
        if (!(node instanceof SqlCall call)) {
            return 1;
        }
        String name = upper(call.getOperator().getName());
        if (PAIRWISE.contains(name)) {
            return 2L * call.operandCount();
        }
        if (operand == 0
                && call.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN))
                && call.operand(1) instanceof SqlNodeList list) {
            // Constants become one set.
            return Math.max(
                    1,
                    list.stream()
                            .filter(value -> !(value instanceof SqlLiteral))
                            .count());
        }
        boolean twice = DOUBLE_ALL.contains(name)
                || (DOUBLE_FIRST.contains(name) && operand == 0)
                || (DOUBLE_LEADING.contains(name) && operand < call.operandCount() - 1);
        return twice ? 2 : 1;
    }

    private static String upper(String name) {
        return name.toUpperCase(Locale.ROOT);
    }
}

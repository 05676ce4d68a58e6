package dev.braid.view.sql.internal.code;

import com.google.common.collect.Lists;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites an expression so that it calls Braid's code wherever Calcite's own would break SQL's rules. This class walks
 * the expression and splits it into methods, and hands each kind of call to the class that knows it.
 */
final class ExpressionRewriter extends RexShuttle {

    /** The time to generate a method grows much faster than its size, and Java allows it only 64 KB. */
    private static final int DEEPEST_IN_METHOD = 10;

    /** Of an AND or an OR, and the branches of a CASE. */
    private static final int OPERANDS_IN_METHOD = 16;

    private static final Set<SqlKind> SAFE = EnumSet.of(
            SqlKind.AND,
            SqlKind.OR,
            SqlKind.NOT,
            SqlKind.SEARCH,
            SqlKind.CASE,
            SqlKind.COALESCE,
            SqlKind.IS_NULL,
            SqlKind.IS_NOT_NULL,
            SqlKind.IS_TRUE,
            SqlKind.IS_NOT_TRUE,
            SqlKind.IS_FALSE,
            SqlKind.IS_NOT_FALSE);

    final RexBuilder rex;
    final RuntimeCalls calls;

    /** Those around the expression that is being rewritten, innermost first. */
    final Deque<Lambda> lambdas = new ArrayDeque<>();

    private final ToIntFunction<RexNode> methods;
    private int depth;

    /** {@code methods} gives an expression a method of its own, and returns the number of that. */
    ExpressionRewriter(RexBuilder rex, ToIntFunction<RexNode> methods) {
        this.rex = rex;
        this.calls = new RuntimeCalls(rex);
        this.methods = methods;
    }

    static boolean mayFail(RexNode node) {
        return node instanceof RexCall call
                && ((!SAFE.contains(call.getKind()) && !call.isA(SqlKind.BINARY_COMPARISON))
                        || call.getOperands().stream().anyMatch(ExpressionRewriter::mayFail));
    }

    /** Rewritten so that a time has all its digits. */
    RexNode whole(RexNode node) {
        return ExactTimes.isTime(node) ? ExactTimes.exact(node, this) : node.accept(this);
    }

    @Override
    public RexNode visitCall(RexCall call) {
        if (depth >= DEEPEST_IN_METHOD && canStandApart(call)) {
            return apart(call);
        }
        depth++;
        try {
            return rewrite(call);
        } finally {
            depth--;
        }
    }

    private RexNode rewrite(RexCall original) {
        if (original.isA(SqlKind.CASE)
                && original.getOperands().size() > 2 * OPERANDS_IN_METHOD + 1
                && canStandApart(original)) {
            return choice(original, original.getType(), branch -> branch.accept(this));
        }
        if (original.isA(SqlKind.SEARCH)) {
            return Comparisons.search(original, this);
        }
        if ((original.isA(SqlKind.AND) || original.isA(SqlKind.OR))
                && (original.getOperands().size() > OPERANDS_IN_METHOD || mayFail(original))) {
            return junction(original);
        }
        RexNode whole = asWritten(original);
        if (whole != null) {
            return whole;
        }
        RexCall call = (RexCall) super.visitCall(original);
        List<RexNode> operands = call.getOperands();
        RelDataType type = call.getType();
        if (call.getOperator().equals(PlannerOperators.SINGLE)) {
            return call("single", "", type, operands);
        }
        if (call.getOperator().equals(PlannerOperators.WINDOW_START) || call.isA(SqlKind.TUMBLE)) {
            if (operands.size() != 2) {
                throw new Unsupported(call.getParserPosition(), "a window's offset is not supported");
            }
            return call("tumble", "", type, operands);
        }
        if (call.isA(SqlKind.CAST)) {
            return Casts.rewrite(call, operands.get(0).getType(), operands.get(0), this);
        }
        RexNode bounded = BoundedCalls.rewrite(call, this);
        return bounded == null ? Operations.rewrite(call, this) : bounded;
    }

    /** The calls that rewrite their own operands. Null for any other. */
    private @Nullable RexNode asWritten(RexCall call) {
        if (call.getOperator() instanceof OwnOperator own) {
            return own.rewrite(call, call.getType(), this);
        } else if (call.isA(SqlKind.CAST)) {
            return Casts.ofTimeToText(call, this);
        } else if (call.isA(SqlKind.BINARY_COMPARISON)) {
            return Comparisons.rewrite(call, this);
        } else if (call.getOperator().equals(SqlStdOperatorTable.JSON_OBJECT)
                || call.getOperator().equals(SqlStdOperatorTable.JSON_ARRAY)) {
            return BoundedCalls.writingJson(call, this);
        }
        RexNode mended = ScalarOperator.mended(call, this);
        return mended == null ? ExactTimes.rewrite(call, this) : mended;
    }

    /**
     * Calcite evaluates every operand, in one method. But {@code b <> 0 AND a / b > 1} must not divide by zero, and
     * thousands of operands would outgrow a method. Those that can fail are tried last, in their order.
     */
    private RexNode junction(RexCall call) {
        List<RexNode> safe =
                call.getOperands().stream().filter(node -> !mayFail(node)).toList();
        List<Integer> parts = new ArrayList<>();
        for (List<RexNode> some : Lists.partition(safe, OPERANDS_IN_METHOD)) {
            parts.add(method(some.size() == 1 ? some.get(0) : rex.makeCall(call.getOperator(), some)));
        }
        call.getOperands().stream().filter(ExpressionRewriter::mayFail).forEach(node -> parts.add(method(node)));
        return calls.own(Code.JUNCTION, new Code.Junction(call.isA(SqlKind.OR), List.copyOf(parts)), call.getType());
    }

    private static boolean canStandApart(RexCall call) {
        return SqlTypes.find(call.getType()) != null && !SqlTypeUtil.isNull(call.getType());
    }

    /** A CASE or a COALESCE whose values {@code branch} rewrites. A long one ends in a method that has the others. */
    RexNode choice(RexCall call, RelDataType type, UnaryOperator<RexNode> branch) {
        boolean exact = type.equals(ExactTimes.ANY);
        if (exact && depth >= DEEPEST_IN_METHOD) {
            return exactApart(call);
        }
        List<RexNode> operands = call.getOperands();
        int kept = operands.size() > 2 * OPERANDS_IN_METHOD + 1 ? 2 * OPERANDS_IN_METHOD : operands.size();
        List<RexNode> rewritten = new ArrayList<>();
        depth++;
        for (int i = 0; i < kept; i++) {
            rewritten.add(
                    RexUtil.isCasePredicate(call, i) ? operands.get(i).accept(this) : branch.apply(operands.get(i)));
        }
        depth--;
        if (kept < operands.size()) {
            RexCall others = call.clone(call.getType(), operands.subList(kept, operands.size()));
            rewritten.add(exact ? exactApart(others) : apart(others));
        }
        return call.clone(type, rewritten);
    }

    /** The same value, from a method of its own. */
    private RexNode apart(RexCall call) {
        return ExactTimes.isTime(call)
                ? call(ExactTimes.class, "toMillis", "", call.getType(), List.of(exactApart(call)))
                : calls.own(Code.PART, method(call), call.getType());
    }

    /** A time in its exact form, which is what its own method gives. */
    RexNode exactApart(RexNode time) {
        return time instanceof RexCall
                ? calls.own(Code.PART, method(time), ExactTimes.ANY)
                : ExactTimes.exact(time, this);
    }

    /** Gives an expression a method of its own, and returns the number of that. */
    int method(RexNode node) {
        int outer = depth;
        depth = 0;
        try {
            return methods.applyAsInt(node);
        } finally {
            depth = outer;
        }
    }

    /** A call of the method of {@link Functions} that has this name or, with no name, the constant itself. */
    RexNode call(String method, Serializable constant, RelDataType type, List<RexNode> operands) {
        return call(Functions.class, method, constant, type, operands);
    }

    /** A call of a static method, which takes the constant and then the operands. */
    RexNode call(Class<?> owner, String method, Serializable constant, RelDataType type, List<RexNode> operands) {
        return calls.of(owner, method, constant, type, operands);
    }
}

package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.OwnAggregate;
import dev.braid.view.sql.internal.plan.model.Op;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The aggregates that a query may call. */
public final class AggregateFunctions {
    /** Those of Calcite's beyond the standard's. */
    static final SqlOperatorTable TABLE =
            SqlOperatorTables.of(SqlLibraryOperators.BOOL_AND, SqlLibraryOperators.BOOL_OR);

    /** For messages. */
    static final String NAMES = "COUNT, SUM, AVG, MIN, MAX, BOOL_AND, BOOL_OR, STDDEV, VARIANCE, CORR, COLLECT_LIST,"
            + " COLLECT_SET, TOPK, TOPKDISTINCT, HISTOGRAM, EARLIEST_BY_OFFSET and LATEST_BY_OFFSET";

    /** The most values that an aggregate's array may be asked to hold. */
    private static final int MOST = 10_000;

    private static final Map<String, Op.Function> OWN = ownByName();

    private AggregateFunctions() {}

    /** Whether Braid types an aggregate of this name in capitals itself, so that no operator table has it. */
    static boolean isOwn(String name) {
        return OWN.containsKey(name);
    }

    /** Whether a call is of an aggregate. It goes by the name, so the call need not have been validated. */
    static boolean isCall(SqlCall call) {
        return call.getKind() == SqlKind.FILTER
                || call.getOperator().isAggregator()
                || Operators.aggregateNames().anyMatch(call.getOperator().getName()::equalsIgnoreCase);
    }

    /** Null if Braid has no such aggregate. */
    public static Op.@Nullable Function aggregate(SqlOperator function) {
        return function instanceof OwnAggregate own
                ? own.function
                : switch (function.getKind()) {
                    case COUNT -> Op.Function.COUNT;
                    case SUM -> Op.Function.SUM;
                    case AVG -> Op.Function.AVG;
                    case MIN, ANY_VALUE -> Op.Function.MIN;
                    case MAX -> Op.Function.MAX;
                    default -> null;
                };
    }

    /** Gives the calls of the aggregates that Braid types itself their operators, and those their constants. */
    static SqlNode resolve(SqlNode query) {
        return Objects.requireNonNull(query.accept(new SqlShuttle() {
            @Override
            public @Nullable SqlNode visit(SqlCall original) {
                SqlNode visited = super.visit(original);
                return visited instanceof SqlBasicCall call ? resolveCall(call) : visited;
            }
        }));
    }

    private static Map<String, Op.Function> ownByName() {
        Map<String, Op.Function> functions = new HashMap<>();
        EnumSet.range(Op.Function.EARLIEST_BY_OFFSET, Op.Function.CORRELATION)
                .forEach(function -> functions.put(function.name(), function));
        functions.put("STDDEV", Op.Function.STDDEV_SAMP);
        functions.put("VARIANCE", Op.Function.VAR_SAMP);
        return Map.copyOf(functions);
    }

    private static SqlNode resolveCall(SqlBasicCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        SqlParserPos at = call.getParserPosition();
        if (name.equals("COUNT") && call.operandCount() == 0) {
            return SqlStdOperatorTable.COUNT.createCall(at, SqlIdentifier.star(at));
        }
        Op.Function function = OWN.get(name);
        if (function == null) {
            return call;
        }
        List<SqlNode> values = new ArrayList<>(call.getOperandList());
        boolean keepsNulls = function == Op.Function.COLLECT_LIST || function == Op.Function.COLLECT_SET;
        if (function.needsArrival()
                && values.size() > 1
                && Util.last(values) instanceof SqlLiteral ignoresNulls
                && ignoresNulls.getTypeName() == SqlTypeName.BOOLEAN) {
            keepsNulls = !ignoresNulls.booleanValue();
            values.remove(values.size() - 1);
        }
        boolean top = function == Op.Function.TOPK || function == Op.Function.TOPKDISTINCT;
        int count = (top || function.needsArrival()) && values.size() > 1
                ? count(name, values.remove(values.size() - 1))
                : 0;
        String form = form(function);
        int wanted = form.startsWith("(x, y") ? 2 : 1;
        if ((top && count == 0) || (function == Op.Function.TOPK ? values.isEmpty() : values.size() != wanted)) {
            throw new Unsupported(at, "write " + name + form);
        }
        if (call.getFunctionQuantifier() != null
                && call.getFunctionQuantifier().getValue() == SqlSelectKeyword.DISTINCT) {
            throw new Unsupported(at, name + " takes no DISTINCT; select the distinct rows in a subquery");
        }
        return new OwnAggregate(function, new Op.Options(count, keepsNulls)).createCall(at, values);
    }

    private static String form(Op.Function function) {
        return switch (function) {
            case EARLIEST_BY_OFFSET, LATEST_BY_OFFSET -> "(value [, count] [, ignoreNulls])";
            case TOPK -> "(value [, other values], count)";
            case TOPKDISTINCT -> "(value, count)";
            case COVAR_POP, COVAR_SAMP, CORR, CORRELATION -> "(x, y)";
            default -> "(value)";
        };
    }

    private static int count(String name, SqlNode written) {
        if (written instanceof SqlNumericLiteral number && number.isInteger()) {
            double count = number.getValueAs(BigDecimal.class).doubleValue();
            if (count >= 1 && count <= MOST) {
                return (int) count;
            }
        }
        throw new Unsupported(
                written.getParserPosition(), name + " needs a count here, written as a number from 1 to " + MOST);
    }
}

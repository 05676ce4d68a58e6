package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.ExactTimes;
import dev.braid.view.sql.internal.code.OwnOperator;
import dev.braid.view.sql.internal.code.Twin;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Respelling;
import dev.braid.view.sql.internal.scalar.JsonScalars;
import dev.braid.view.sql.internal.scalar.JsonTrees;
import dev.braid.view.sql.internal.scalar.TextScalars;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Replaces the literals and the names of functions that Calcite spells otherwise. */
final class Spellings extends NestedSpellings {
    /** Names in ksqlDB and elsewhere, and what Calcite calls them. */
    private static final Map<String, String> ALIASES = Map.of(
            "UCASE", "UPPER",
            "LCASE", "LOWER",
            "LEN", "CHAR_LENGTH",
            "LENGTH", "CHAR_LENGTH",
            "IFNULL", "COALESCE",
            "POW", "POWER",
            "EXTRACTJSONFIELD", "JSON_VALUE");

    /** Calcite would cut a literal to milliseconds, and leaves a cast of its text alone. */
    @Override
    public @Nullable SqlNode visit(SqlLiteral literal) {
        if (literal instanceof SqlUnknownLiteral time
                && time.tag.matches("TIME|TIMESTAMP")
                && ExactTimes.isFine(time.getValue())) {
            SqlParserPos at = literal.getParserPosition();
            SqlNode type = new SqlDataTypeSpec(new SqlBasicTypeNameSpec(SqlTypeName.valueOf(time.tag), at), at);
            return SqlStdOperatorTable.CAST.createCall(at, SqlLiteral.createCharString(time.getValue(), at), type);
        }
        return literal;
    }

    @Override
    public @Nullable SqlNode visit(SqlCall original) {
        SqlNode visited = super.visit(original);
        if (!(visited instanceof SqlBasicCall call) || call.getOperator() instanceof OwnOperator) {
            return visited;
        }
        SqlParserPos at = call.getParserPosition();
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        List<SqlNode> operands = call.getOperandList();
        if (name.equals("COUNT_DISTINCT")) {
            return SqlStdOperatorTable.COUNT.createCall(SqlSelectKeyword.DISTINCT.symbol(at), at, operands);
        }
        if (name.equals("DATE_TRUNC") && operands.size() == 2) {
            SqlNode unit = operands.get(0);
            if (unit instanceof SqlCharStringLiteral text) {
                unit = new SqlIntervalQualifier(unit(text), null, unit.getParserPosition());
            }
            return SqlStdOperatorTable.FLOOR.createCall(at, operands.get(1), unit);
        }
        if (name.equals(Respelling.SUBSTRING)) {
            SqlCall standard = SqlStdOperatorTable.SUBSTRING.createCall(at, operands);
            return operands.stream().skip(1).allMatch(Spellings::isPositive)
                    ? standard
                    : Twin.computedAs(TextScalars.SUBSTRING, standard);
        }
        if (name.equals("REGEXP_EXTRACT") && operands.size() == 2 && hasPatternSecond(call)) {
            return SqlLibraryOperators.REGEXP_SUBSTR.createCall(at, operands);
        }
        String alias = ALIASES.get(name);
        if (alias == null) {
            return call;
        }
        SqlCall renamed = new SqlUnresolvedFunction(
                        new SqlIdentifier(alias, at), null, null, null, null, SqlFunctionCategory.SYSTEM)
                .createCall(at, operands);
        // A path that only the standard has, such as one with a filter, has the standard's meaning.
        boolean extracts = name.equals("EXTRACTJSONFIELD")
                && operands.size() == 2
                && !(operands.get(1) instanceof SqlCharStringLiteral path
                        && JsonTrees.steps(path.getValueAs(String.class)) == null);
        return extracts ? Twin.computedAs(JsonScalars.EXTRACT, renamed) : renamed;
    }

    /** A constant after a value that varies is the pattern, where every dialect but ksqlDB's has it. */
    static boolean hasPatternSecond(SqlCall call) {
        return call.operandCount() > 1
                && !(call.operand(0) instanceof SqlLiteral)
                && call.operand(1) instanceof SqlCharStringLiteral;
    }

    static boolean isPositive(SqlNode node) {
        return node instanceof SqlNumericLiteral number
                && number.getValueAs(BigDecimal.class).signum() > 0;
    }

    private static TimeUnit unit(SqlCharStringLiteral text) {
        String name = text.getValueAs(String.class).toUpperCase(Locale.ROOT);
        if (!name.matches("YEAR|QUARTER|MONTH|DAY|HOUR|MINUTE|SECOND")) {
            throw new Unsupported(
                    text.getParserPosition(), "DATE_TRUNC takes year, quarter, month, day, hour, minute or second");
        }
        return TimeUnit.valueOf(name);
    }
}

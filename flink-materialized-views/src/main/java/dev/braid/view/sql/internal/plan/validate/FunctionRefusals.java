package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlTableFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Refuses scalar functions by name, with the nearest thing that works. */
final class FunctionRefusals {
    private static final Set<String> UNSTEADY = Set.of("NOW", "RAND", "RAND_INTEGER", "RANDOM");

    /** They are steady when they have an argument. */
    private static final Set<String> UNSTEADY_ALONE = Set.of("UUID", "UNIX_TIMESTAMP", "UNIX_DATE");

    /** Calcite's standard functions that are not in the table, such as USER and those of MATCH_RECOGNIZE. */
    private static final Set<SqlOperator> UNLISTED = SqlStdOperatorTable.instance().getOperatorList().stream()
            .filter(operator -> operator instanceof SqlFunction
                    && !(operator.isAggregator() || operator.isGroup() || operator.isGroupAuxiliary())
                    && !(operator instanceof SqlTableFunction)
                    && ScalarTable.forms(operator.getName()).isEmpty())
            .collect(Collectors.toUnmodifiableSet());

    /** What other dialects call a function, as a pattern, and what does that here. */
    private static final Map<String, String> ELSEWHERE = Map.ofEntries(
            Map.entry("NVL|ISNULL", "COALESCE"),
            Map.entry("DATE_PART|DATEPART", "EXTRACT(unit FROM time)"),
            Map.entry("DATE_?DIFF|AGE", "TIMESTAMPDIFF"),
            Map.entry("DATE_ADD|ADD_MONTHS", "TIMESTAMPADD"),
            Map.entry("TO_CHAR|STRFTIME", "FORMAT_TIMESTAMP"),
            Map.entry("TO_TIMESTAMP|STRPTIME|STR_TO_DATE", "PARSE_TIMESTAMP"),
            Map.entry("TO_DATE", "PARSE_DATE"),
            Map.entry("DATE|TO_NUMBER", "CAST"),
            Map.entry("TRY_CAST|SAFE_CAST", "CAST, after SET 'compute.errors' = 'null'"),
            Map.entry("STRPOS|LOCATE|CHARINDEX", "INSTR"),
            Map.entry("STRING_TO_ARRAY", "SPLIT"),
            Map.entry("ARRAY_TO_STRING", "ARRAY_JOIN"),
            Map.entry("ELEMENT|ELEMENT_AT", "a subscript, as in a[1]"),
            Map.entry("SIZE|ARRAY_SIZE", "ARRAY_LENGTH"),
            Map.entry("JSON_EXTRACT|GET_JSON_OBJECT", "EXTRACTJSONFIELD"),
            Map.entry("TRANSLATE3", "REPLACE"),
            Map.entry("BTRIM", "TRIM"),
            Map.entry("MAP", "MAP(key := value)"),
            Map.entry("STRUCT|NAMED_STRUCT", "STRUCT(name := value)"));

    /** Edits from one name to another that it may have been meant for. */
    private static final int NEAR = 2;

    private FunctionRefusals() {}

    static boolean isUnsteady(String name) {
        return UNSTEADY.contains(name);
    }

    /** Before its arguments are looked at. */
    static void check(SqlCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (UNSTEADY.contains(name) || (UNSTEADY_ALONE.contains(name) && call.operandCount() == 0)) {
            throw Refusals.unsteady(call.getParserPosition(), name);
        }
        if (call.getOperator() instanceof SqlFunction && !name.matches("TUMBLE|HOP|SESSION")) {
            requireByPlace(call);
        }
        if (name.equals("REGEXP_EXTRACT") && call.operandCount() > (Spellings.hasPatternSecond(call) ? 2 : 3)) {
            throw new Unsupported(
                    call.getParserPosition(),
                    "REGEXP_EXTRACT takes a pattern, a text and a group; for a start and an occurrence use"
                            + " REGEXP_SUBSTR");
        }
    }

    /** For the call before an OVER. */
    static void requireAggregate(SqlCall call, ScriptCatalog catalog) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (!ScalarTable.forms(name).isEmpty() || catalog.functions().names().contains(name)) {
            throw new Unsupported(
                    call.getParserPosition(),
                    call.getOperator().getName() + " is computed for each row, and takes no OVER");
        }
    }

    private static void requireByPlace(SqlCall call) {
        for (SqlNode operand : call.getOperandList()) {
            if (operand != null && operand.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
                throw new Unsupported(
                        operand.getParserPosition(),
                        "arguments have no names, and only TRANSFORM, FILTER and REDUCE take a lambda");
            }
        }
    }

    static void requireListed(SqlCall call, ScriptCatalog catalog) {
        String name = call.getOperator().getName();
        if (UNLISTED.contains(call.getOperator())) {
            throw name.matches("CURRENT_(DATE|TIME.*)|LOCALTIME.*")
                    ? Refusals.unsteady(call.getParserPosition(), name)
                    : unknown(call, catalog);
        }
    }

    static Unsupported unknown(SqlCall call, ScriptCatalog catalog) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        Stream<String> known = Stream.concat(
                Stream.concat(ScalarTable.names().stream(), catalog.functions().names().stream()),
                Operators.aggregateNames());
        String advice = ELSEWHERE.entrySet().stream()
                .filter(other -> name.matches(other.getKey()))
                .map(other -> "use " + other.getValue())
                .findAny()
                .or(() -> known.filter(
                                other -> SqlFunctions.levenshtein(name, other) <= Math.min(NEAR, name.length() / 3))
                        .min(Comparator.<String>comparingInt(other -> SqlFunctions.levenshtein(name, other))
                                .thenComparing(Comparator.naturalOrder()))
                        .map(other -> "the nearest is " + other))
                .orElse("docs/sql-functions.md lists them, and says how to add your own");
        return new Unsupported(
                call.getParserPosition(),
                "there is no function " + name.replace("TRANSLATE3", "TRANSLATE of characters") + "; " + advice);
    }
}

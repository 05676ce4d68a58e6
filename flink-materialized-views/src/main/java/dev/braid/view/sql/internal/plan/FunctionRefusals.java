package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Unsupported;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;

/** Refuses scalar functions by name, before their arguments are looked at. */
final class FunctionRefusals {
    private static final Set<String> UNSTEADY = Set.of("NOW", "RAND", "RAND_INTEGER", "RANDOM", "UUID");

    private FunctionRefusals() {}

    static void check(SqlCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (UNSTEADY.contains(name)) {
            throw Refusals.unsteady(call.getParserPosition(), name);
        }
        if (call.isA(Set.of(SqlKind.ARRAY_VALUE_CONSTRUCTOR, SqlKind.MAP_VALUE_CONSTRUCTOR))) {
            throw new Unsupported(call.getParserPosition(), name + " is not supported");
        }
    }
}

package dev.braid.view.sql.internal.plan;

import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;

/** Refuses scalar functions by name, before their arguments are looked at. */
final class FunctionRefusals {
    private static final Set<String> UNSTEADY = Set.of("NOW", "RAND", "RAND_INTEGER", "RANDOM", "UUID");

    private FunctionRefusals() {}

    static void check(SqlCall call) {
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (UNSTEADY.contains(name)) {
            throw Refusals.unsteady(call.getParserPosition(), name);
        }
    }
}

package dev.braid.flinksql.internal.common;

import dev.braid.engine.operator.OperatorContext;
import java.util.regex.Pattern;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.jspecify.annotations.Nullable;

/** The part of a join's condition that is neither its key nor its bounds, in the code that Flink has generated. */
public final class Residual {
    /** The code for a join without one. Should Flink come to write it otherwise, the join is slower and still right. */
    private static final Pattern NONE = Pattern.compile("boolean apply\\([^)]*\\)[^{]*\\{\\s*return true;\\s*}");

    private Residual() {}

    /** Compiles and opens the condition, or returns null if every pair meets it. */
    public static @Nullable JoinCondition open(OperatorContext<?> context, GeneratedJoinCondition code)
            throws Exception {
        return NONE.matcher(code.getCode()).find()
                ? null
                : context.adopt(code.newInstance(Thread.currentThread().getContextClassLoader()));
    }
}

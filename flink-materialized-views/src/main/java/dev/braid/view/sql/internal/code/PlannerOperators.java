package dev.braid.view.sql.internal.code;

import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;

/** The functions that the planner puts into plans, which no query was written with. Their names are part of uids. */
public final class PlannerOperators {
    /** Of a count of rows and a value: the value, or an error if there was more than one row. */
    public static final SqlOperator SINGLE = SqlBasicFunction.create("SINGLE", ReturnTypes.ARG1, OperandTypes.ANY_ANY);

    /** Of a time and a size: the start of its window. */
    public static final SqlOperator WINDOW_START =
            SqlBasicFunction.create("WINDOW_START", ReturnTypes.ARG0, OperandTypes.ANY_ANY);

    private PlannerOperators() {}
}

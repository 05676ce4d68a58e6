package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.validate.FrontEnd;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.calcite.runtime.CalciteContextException;

/** Gives whatever went wrong in planning a query its place in the script, and advice where there is some. */
record PlanFaults(Script script, Query query) {
    SqlException refusal(Throwable fault) {
        for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlException placed) {
                return placed;
            }
            if (cause instanceof Unsupported unsupported) {
                return query.locate(
                                unsupported.at().getLineNum(), unsupported.at().getColumnNum())
                        .refuse(String.valueOf(cause.getMessage()), fault);
            }
            if (cause instanceof CalciteContextException invalid) {
                String reason = String.valueOf(
                        Objects.requireNonNullElse(invalid.getCause(), invalid).getMessage());
                return query.locate(invalid.getPosLine(), invalid.getPosColumn())
                        .refuse(withAdvice(reason), fault);
            }
        }
        return query.at()
                .refuse(
                        fault instanceof StackOverflowError
                                ? "the query is too deeply nested, or chains too many operators, joins or unions;"
                                        + " split it into views"
                                : "this query cannot be planned: "
                                        + String.valueOf(fault.getMessage())
                                                .lines()
                                                .findFirst()
                                                .orElse(""),
                        fault);
    }

    private String withAdvice(String reason) {
        String line = reason.lines().findFirst().orElse("").replaceFirst("\\.? Supported form.*", "");
        if (line.matches("(?i)Column 'ROWTIME' not found.*")) {
            return line + "; only streams have it, and one on a file only with a TIMESTAMP column. For the times of a"
                    + " table's records, declare a stream on its topic";
        }
        if (line.matches("(?i)Column 'ROW(PARTITION|OFFSET)' not found.*")) {
            return line + ". Only a stream that is declared on a topic has ROWPARTITION and ROWOFFSET; select them from"
                    + " one, with AS";
        }
        if (line.startsWith("Object '")) {
            return line + "; the script has created "
                    + script.relations().stream().map(Relation::name).toList();
        }
        if (line.startsWith("Column '") && line.contains("not found")) {
            return line
                    + FrontEnd.mentioned(script, query).stream()
                            .map(relation -> "; " + relation.name() + " has "
                                    + relation.columns().stream()
                                            .map(Column::name)
                                            .toList())
                            .collect(Collectors.joining());
        }
        return line;
    }
}

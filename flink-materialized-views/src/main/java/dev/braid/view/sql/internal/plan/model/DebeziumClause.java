package dev.braid.view.sql.internal.plan.model;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.With;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The part of a {@code WITH} clause that belongs to Debezium's change events. */
public final class DebeziumClause {
    static final List<String> PROPERTIES = List.of(
            "TRANSACTION_TOPIC",
            "TRANSACTIONS",
            "UNFINISHED_TRANSACTIONS",
            "SNAPSHOTS",
            "LARGE_COLUMNS",
            "OPTIONAL_COLUMNS",
            "DECIMAL_HANDLING");

    private static final Pattern INTEGER_ARRAY = Pattern.compile("(?i)(.*\\S)\\s+(int|integer|bigint)\\[]");

    private DebeziumClause() {}

    static void check(Statement.Declare declared) {
        With with = declared.with();
        if (declared.stream()) {
            throw declared.name().at().refuse("DEBEZIUM gives changes of rows, so it needs CREATE TABLE");
        }
        if (ignoresTransactions(with) && with.has("TRANSACTION_TOPIC")) {
            throw with.refuse("TRANSACTIONS", "TRANSACTION_TOPIC reads whole transactions; keep one of the two");
        }
        if (with.has("UNFINISHED_TRANSACTIONS") && !with.has("TRANSACTION_TOPIC")) {
            throw with.refuse("UNFINISHED_TRANSACTIONS", "UNFINISHED_TRANSACTIONS needs a TRANSACTION_TOPIC");
        }
        dropsUnfinished(with);
        hasPartialSnapshots(with);
        decimalHandling(with);
        if (with.has("LARGE_COLUMNS") && declared.key().isEmpty()) {
            throw with.refuse("LARGE_COLUMNS", "LARGE_COLUMNS needs a PRIMARY KEY, by which their values are kept");
        }
        requireColumns(declared, "LARGE_COLUMNS", largeColumns(with).keySet());
        requireColumns(declared, "OPTIONAL_COLUMNS", listed(with, "OPTIONAL_COLUMNS"));
    }

    private static void requireColumns(Statement.Declare declared, String property, Collection<String> names) {
        for (String column : names) {
            if (Column.indexOf(declared.columns(), column) < 0) {
                throw declared.with()
                        .refuse(
                                property,
                                column + " is not a column of "
                                        + declared.name().text());
            }
        }
    }

    /** The entries of a property that is a list with commas. */
    public static List<String> listed(With with, String property) {
        return Stream.of(with.text(property, "").split(",", -1))
                .map(name -> name.strip().replace("`", "").replace("\"", ""))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** For a relation in another format. */
    static void refuseProperties(With with) {
        if (with.has("TRANSACTION_TOPIC")) {
            throw with.refuse("TRANSACTION_TOPIC", "only VALUE_FORMAT='DEBEZIUM' has transactions");
        }
        for (String name : PROPERTIES) {
            if (with.has(name)) {
                throw with.refuse(name, name + " is only for VALUE_FORMAT='DEBEZIUM'");
            }
        }
    }

    public static boolean ignoresTransactions(With with) {
        return with.choice("TRANSACTIONS", "WHOLE", "WHOLE", "IGNORE").equals("IGNORE");
    }

    public static boolean dropsUnfinished(With with) {
        return with.choice("UNFINISHED_TRANSACTIONS", "STOP", "STOP", "DROP").equals("DROP");
    }

    public static boolean hasPartialSnapshots(With with) {
        return with.choice("SNAPSHOTS", "WHOLE", "WHOLE", "PARTIAL").equals("PARTIAL");
    }

    /** The connector's {@code decimal.handling.mode} in capitals, or the empty string if it is not stated. */
    public static String decimalHandling(With with) {
        return with.choice("DECIMAL_HANDLING", "", "PRECISE", "STRING", "DOUBLE");
    }

    /** Each with the type of its elements if {@code int[]} or {@code bigint[]} follows its name, or else "". */
    public static Map<String, String> largeColumns(With with) {
        Map<String, String> columns = new LinkedHashMap<>();
        for (String name : listed(with, "LARGE_COLUMNS")) {
            Matcher typed = INTEGER_ARRAY.matcher(name);
            if (typed.matches()) {
                columns.put(typed.group(1), typed.group(2));
            } else {
                columns.put(name, "");
            }
        }
        return columns;
    }
}

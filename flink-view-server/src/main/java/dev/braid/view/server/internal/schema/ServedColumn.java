package dev.braid.view.server.internal.schema;

import java.io.Serializable;
import java.util.Locale;

/** A column, and how its values compare. */
public record ServedColumn(String name, String sqlType, Domain domain) implements Serializable {
    public static ServedColumn of(String name, String sqlType) {
        if (name.isBlank() || sqlType.isBlank()) {
            throw new IllegalArgumentException("a column needs a name and a type, not '" + name + " " + sqlType + "'");
        }
        // It is stored, and a restore compares it, so letter case and spacing must not count.
        String type = sqlType.strip().toUpperCase(Locale.ROOT).replaceAll("\\s+", " ");
        type = type.replaceAll(" ?\\( ?", "(").replaceAll(" ?, ?", ", ").replace(" )", ")");
        return new ServedColumn(name, type, Domain.of(wireTypeOf(type)));
    }

    /** The type as ksqlDB names it, since its clients know no other names. */
    public String wireType() {
        return wireTypeOf(sqlType);
    }

    private static String wireTypeOf(String sqlType) {
        if (sqlType.endsWith(" ARRAY")) {
            return "ARRAY<" + wireTypeOf(sqlType.substring(0, sqlType.lastIndexOf(' '))) + ">";
        }
        String first = sqlType.split("[^A-Z]", 2)[0];
        return switch (first) {
            case "VARCHAR", "CHAR", "CHARACTER", "TEXT" -> "STRING";
            case "TINYINT", "SMALLINT", "INT" -> "INTEGER";
            case "REAL", "FLOAT" -> "DOUBLE";
            case "BINARY", "VARBINARY" -> "BYTES";
            case "BOOL" -> "BOOLEAN";
            case "TIMESTAMPTZ" -> "TIMESTAMP";
            case "TIME", "TIMESTAMP", "DOUBLE" -> first;
            default -> sqlType.replace("NUMERIC", "DECIMAL");
        };
    }
}

package dev.braid.view.server.internal.schema;

import java.io.Serializable;
import java.util.Locale;

/** A column, and how its values compare. */
public record Column(String name, String sqlType, Domain domain) implements Serializable {
    public static Column of(String name, String sqlType) {
        if (name.isBlank() || sqlType.isBlank()) {
            throw new IllegalArgumentException("a column needs a name and a type, not '" + name + " " + sqlType + "'");
        }
        return new Column(name, sqlType, Domain.of(sqlType));
    }

    /** The type as ksqlDB names it, since its clients know no other names. */
    public String wireType() {
        String type = sqlType.strip().toUpperCase(Locale.ROOT);
        if (type.endsWith(" ARRAY")) {
            return "ARRAY<" + of(name, type.substring(0, type.lastIndexOf(' '))).wireType() + ">";
        }
        String first = type.split("[^A-Z]", 2)[0];
        return switch (first) {
            case "VARCHAR", "CHAR" -> "STRING";
            case "TINYINT", "SMALLINT", "INT" -> "INTEGER";
            case "REAL", "FLOAT" -> "DOUBLE";
            case "BINARY", "VARBINARY" -> "BYTES";
            case "TIME", "TIMESTAMP", "DOUBLE" -> first;
            default -> type.replace("NUMERIC", "DECIMAL");
        };
    }
}

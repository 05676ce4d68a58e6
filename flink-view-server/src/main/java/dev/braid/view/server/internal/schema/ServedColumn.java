package dev.braid.view.server.internal.schema;

import java.io.Serializable;

/**
 * A column.
 *
 * @param sqlType as it was declared. It is stored, and a restore compares it, so letter case and spacing do not count
 * @param type what queries and answers go by
 */
public record ServedColumn(String name, String sqlType, ServedType type) implements Serializable {
    public static ServedColumn of(String name, String sqlType) {
        if (name.isBlank() || sqlType.isBlank()) {
            throw new IllegalArgumentException("a column needs a name and a type, not '" + name + " " + sqlType + "'");
        }
        return new ServedColumn(name, ServedTypeParser.fold(sqlType), ServedTypeParser.parse(sqlType));
    }

    public Domain domain() {
        return type.domain();
    }
}

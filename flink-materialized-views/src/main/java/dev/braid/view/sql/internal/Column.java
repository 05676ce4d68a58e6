package dev.braid.view.sql.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Names;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A column of a stream, table or view. */
public record Column(String name, ColumnType type, Rules rules) implements Serializable {
    /**
     * What a declaration says of a column besides its type.
     *
     * @param required whether it is {@code NOT NULL}
     * @param length the most characters or bytes, or zero for any number
     * @param allHeaders whether it holds the record's headers
     * @param header the name of the one header that it holds, if any
     */
    public record Rules(
            boolean required,
            int length,
            boolean allHeaders,
            @Nullable String header) implements Serializable {
        public static final Rules NONE = new Rules(false, 0, false, null);
    }

    public Column(String name, ColumnType type) {
        this(name, type, Rules.NONE);
    }

    public boolean isHeader() {
        return rules.allHeaders || rules.header != null;
    }

    /** Whether a value of its type could fail its {@link #check}. */
    public boolean isConstrained() {
        return rules.required || rules.length > 0;
    }

    /** Throws an {@link InputException} if the declaration rules the value out. */
    public void check(@Nullable Object value) {
        if (value == null && rules.required) {
            throw new InputException("it has no value for the column " + Names.quoted(name) + ", which is NOT NULL");
        } else if (value == null || rules.length == 0) {
            return;
        }
        int length = value instanceof String text ? text.codePointCount(0, text.length()) : ((byte[]) value).length;
        if (length > rules.length) {
            throw ColumnBinder.misfit(
                    name,
                    Objects.requireNonNull(ColumnBinder.plain(value)),
                    "is longer than the declared " + rules.length + "; raise that length, or leave it out",
                    null);
        }
    }

    /** Names match in any letter case. Returns -1 if there is no such column. */
    public static int indexOf(List<Column> columns, String name) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name.equalsIgnoreCase(name)) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public String toString() {
        return name + " " + type;
    }
}

package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Values;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Reads Calcite's literals. */
public final class PlanLiterals {
    private PlanLiterals() {}

    /** The value of a literal, as rows hold it. */
    static @Nullable Object value(RexLiteral literal) {
        if (literal.isNull()) {
            return null;
        }
        ColumnType type = SqlTypes.held(literal.getType());
        Object internal = switch (type.kind()) {
            case BOOLEAN -> literal.getValueAs(Boolean.class);
            case VARCHAR -> literal.getValueAs(String.class);
            case DATE, TIME -> literal.getValueAs(Integer.class);
            case TIMESTAMP -> literal.getValueAs(Long.class);
            default -> literal.getValue();
        };
        return Functions.external(internal, type);
    }

    /** The value of a literal in a column of this type. */
    public static @Nullable Object value(RexLiteral literal, ColumnType type) {
        Object value = value(literal);
        return value == null ? null : Values.cast(value, type);
    }

    /** Null unless it is a literal of text. */
    static @Nullable String text(RexNode node) {
        return node instanceof RexLiteral literal && SqlTypeUtil.isCharacter(literal.getType())
                ? literal.getValueAs(String.class)
                : null;
    }
}

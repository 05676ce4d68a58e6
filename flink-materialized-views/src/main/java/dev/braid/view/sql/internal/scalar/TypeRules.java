package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which types meet in one, and which can be cast. Calcite decides that for scalars, and never sees into the others. */
public final class TypeRules {
    private static final List<Kind> WIDENING =
            List.of(Kind.TINYINT, Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.DECIMAL, Kind.REAL, Kind.DOUBLE);

    /** Of each integer type, in the order of {@link #WIDENING}. */
    private static final List<Integer> DIGITS = List.of(3, 5, 10, 19);

    private TypeRules() {}

    public static boolean isNumber(ColumnType type) {
        return WIDENING.contains(type.kind());
    }

    public static boolean isWhole(ColumnType type) {
        return WIDENING.subList(0, DIGITS.size()).contains(type.kind());
    }

    /** Whether a value of one type is, as it stands, the same value in the other. */
    public static boolean sameForm(ColumnType a, ColumnType b) {
        if (a.kind() != b.kind()
                || a.scale() != b.scale()
                || a.members().size() != b.members().size()) {
            return false;
        }
        for (int i = 0; i < a.members().size(); i++) {
            ColumnType.Member one = a.members().get(i);
            ColumnType.Member other = b.members().get(i);
            if (!one.name().equalsIgnoreCase(other.name()) || !sameForm(one.type(), other.type())) {
                return false;
            }
        }
        return true;
    }

    /** The narrowest type that holds the values of both, or null. Two structs meet in one with the fields of each. */
    public static @Nullable ColumnType common(ColumnType a, ColumnType b) {
        if (isNumber(a) && isNumber(b)) {
            return commonNumber(a, b);
        }
        if (a.kind() != b.kind()) {
            return isDay(a) && isDay(b) ? ColumnType.of(Kind.TIMESTAMP) : null;
        }
        List<ColumnType.Member> members = new ArrayList<>(a.members());
        for (ColumnType.Member member : b.members()) {
            int index = indexOf(a, member.name());
            if (index < 0) {
                members.add(member);
                continue;
            }
            ColumnType type = common(members.get(index).type(), member.type());
            if (type == null) {
                return null;
            }
            members.set(index, new ColumnType.Member(members.get(index).name(), type));
        }
        return new ColumnType(a.kind(), 0, 0, members);
    }

    /** Whether a value may stand where another type is declared. An integer may still be out of range. */
    public static boolean isAssignable(ColumnType from, ColumnType to) {
        ColumnType both = common(to, from);
        return both != null && (sameForm(both, to) || (isWhole(from) && isWhole(to)));
    }

    /** Whether {@code INSERT} puts a column of one type into another without a cast. A value may still overflow. */
    public static boolean widens(ColumnType from, ColumnType to) {
        if (from.kind().isNested()) {
            return from.toString().equalsIgnoreCase(to.toString());
        } else if (from.kind() == Kind.DECIMAL && to.kind() == Kind.DECIMAL) {
            return from.scale() <= to.scale();
        }
        return from.kind() == to.kind()
                || (WIDENING.contains(from.kind()) && WIDENING.indexOf(from.kind()) < WIDENING.indexOf(to.kind()));
    }

    /** Whether some value of one type can be cast to the other. */
    public static boolean canCast(ColumnType from, ColumnType to) {
        if (to.kind() == Kind.VARCHAR) {
            return true;
        }
        if (!from.kind().isNested() && !to.kind().isNested()) {
            return from.kind() == Kind.VARCHAR
                    || common(from, to) != null
                    || (from.kind() == Kind.TIMESTAMP && (to.kind() == Kind.TIME || isNumber(to)))
                    || (isNumber(from) && (to.kind() == Kind.TIMESTAMP || to.kind() == Kind.BOOLEAN));
        }
        return from.kind() == to.kind()
                && to.members().stream().allMatch(member -> {
                    int index = indexOf(from, member.name());
                    return index < 0 || canCast(from.members().get(index).type(), member.type());
                });
    }

    /** The place of a struct's field, in any letter case, or -1. */
    public static int indexOf(ColumnType type, String field) {
        for (int i = 0; i < type.members().size(); i++) {
            if (type.members().get(i).name().equalsIgnoreCase(field)) {
                return i;
            }
        }
        return -1;
    }

    private static boolean isDay(ColumnType type) {
        return type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP;
    }

    private static ColumnType commonNumber(ColumnType a, ColumnType b) {
        Kind wider = WIDENING.get(Math.max(WIDENING.indexOf(a.kind()), WIDENING.indexOf(b.kind())));
        if (wider != Kind.DECIMAL) {
            return ColumnType.of(wider == Kind.REAL && a.kind() != b.kind() ? Kind.DOUBLE : wider);
        }
        int scale = Math.max(a.scale(), b.scale());
        int digits = Math.max(wholeDigits(a), wholeDigits(b)) + scale;
        return new ColumnType(Kind.DECIMAL, Math.min(digits, ColumnType.MAX_PRECISION), scale);
    }

    private static int wholeDigits(ColumnType type) {
        return type.kind() == Kind.DECIMAL
                ? type.precision() - type.scale()
                : DIGITS.get(WIDENING.indexOf(type.kind()));
    }
}

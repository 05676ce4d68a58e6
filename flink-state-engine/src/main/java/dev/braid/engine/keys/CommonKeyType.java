package dev.braid.engine.keys;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.jspecify.annotations.Nullable;

/** Finds the type under which the keys of two selectors meet. It is stored with the keys, so it can never change. */
public final class CommonKeyType {
    private static final Set<Class<?>> INTEGERS = Set.of(Byte.class, Short.class, Integer.class, Long.class);

    private CommonKeyType() {}

    /** Returns null if a value of the one type never equals a value of the other. */
    public static @Nullable TypeInformation<?> of(TypeInformation<?> left, TypeInformation<?> right) {
        List<Class<?>> classes = List.of(left.getTypeClass(), right.getTypeClass());
        if (left.equals(right)) {
            return left;
        } else if (INTEGERS.containsAll(classes)) {
            return Types.LONG;
        } else if (classes.stream().allMatch(each -> NumberPart.of(each) != null)) {
            return Types.BIG_DEC;
        } else if (classes.stream().allMatch(CharSequence.class::isAssignableFrom)) {
            return Types.STRING;
        } else if (left instanceof TupleTypeInfo<?> first
                && right instanceof TupleTypeInfo<?> second
                && first.getArity() == second.getArity()) {
            List<@Nullable TypeInformation<?>> fields = new ArrayList<>();
            for (int i = 0; i < first.getArity(); i++) {
                fields.add(of(first.getTypeAt(i), second.getTypeAt(i)));
            }
            return fields.contains(null) ? null : Types.TUPLE(fields.toArray(TypeInformation<?>[]::new));
        }
        return null;
    }
}

package dev.braid.view.sql.internal;

import dev.braid.view.sql.SqlRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes and compares the values of a row, arrays, maps and structs among them. The JDK's collections would compare
 * {@code BYTES} by identity.
 */
public final class NestedValues {
    private NestedValues() {}

    /** An {@code ARRAY} of these elements, which may be null. */
    public static List<@Nullable Object> array(Collection<? extends @Nullable Object> elements) {
        return Collections.unmodifiableList(new ArrayList<@Nullable Object>(elements));
    }

    /** An empty {@code MAP}. Its entries are in the order of their keys, so equal maps are stored as equal bytes. */
    public static SortedMap<@Nullable Object, @Nullable Object> newMap() {
        return new TreeMap<>(KeyOrder.INSTANCE);
    }

    /** The map itself if it is in the order of its keys, and else a copy that is. */
    public static Map<?, ?> sorted(Map<?, ?> map) {
        if (map instanceof SortedMap<?, ?> sorted && sorted.comparator() == KeyOrder.INSTANCE) {
            return map;
        }
        SortedMap<@Nullable Object, @Nullable Object> copy = newMap();
        copy.putAll(map);
        return copy;
    }

    /** A total order of two values of one type: nulls first, text by code points, and nested values part by part. */
    @SuppressWarnings("unchecked") // Scalars of one type are of one comparable class.
    public static int compare(@Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) {
            return Boolean.compare(a != null, b != null);
        } else if (a instanceof String text) {
            return compareText(text, (String) b);
        } else if (a instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) b);
        } else if (a instanceof Comparable<?>) {
            return ((Comparable<Object>) a).compareTo(b);
        }
        return Arrays.compare(parts(a), parts(b), NestedValues::compare);
    }

    /** Whether two rows' values are the same, of the same classes. */
    public static boolean equal(@Nullable Object[] some, @Nullable Object[] others) {
        if (some.length != others.length) {
            return false;
        }
        for (int i = 0; i < some.length; i++) {
            if (!equal(some[i], others[i])) {
                return false;
            }
        }
        return true;
    }

    /** Agrees with {@link #equal}. */
    public static int hash(@Nullable Object[] values) {
        int hash = 1;
        for (Object value : values) {
            hash = 31 * hash + (value == null ? 0 : hash(value));
        }
        return hash;
    }

    private static boolean equal(@Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) {
            return a == null && b == null;
        } else if (a instanceof byte[] bytes) {
            return b instanceof byte[] others && Arrays.equals(bytes, others);
        } else if (isCollection(a)) {
            return isCollection(b) && a instanceof List<?> == b instanceof List<?> && equal(parts(a), parts(b));
        }
        return a.equals(b);
    }

    private static int hash(Object value) {
        if (value instanceof byte[] bytes) {
            return Arrays.hashCode(bytes);
        }
        return isCollection(value) ? hash(parts(value)) : value.hashCode();
    }

    /** The commonest scalars are ruled out by class first, since a failed test for an interface is slow. */
    private static boolean isCollection(Object value) {
        return !(value instanceof Number || value instanceof String)
                && (value instanceof List<?> || value instanceof Map<?, ?>);
    }

    private static @Nullable Object[] parts(Object value) {
        if (value instanceof Map<?, ?> map) {
            List<@Nullable Object> parts = new ArrayList<>();
            sorted(map).forEach((key, entry) -> {
                parts.add(key);
                parts.add(entry);
            });
            return parts.toArray();
        }
        return (value instanceof SqlRow struct ? struct.values() : (List<?>) value).toArray();
    }

    private static int compareText(String a, String b) {
        int shared = Math.min(a.length(), b.length());
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    /** An enum, so that a map can be a constant of a serialized program. */
    private enum KeyOrder implements Comparator<@Nullable Object> {
        INSTANCE;

        @Override
        public int compare(@Nullable Object a, @Nullable Object b) {
            return NestedValues.compare(a, b);
        }
    }
}

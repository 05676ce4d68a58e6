package dev.braid.inspect.internal;

import dev.braid.engine.state.PagedState;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.java.typeutils.runtime.JavaEitherSerializerSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * A paged state that holds rows, or could.
 *
 * @param side the side that its rows count for. A table's log counts for the table
 * @param heads the side of its heads, if it has any
 * @param snapshot where the snapshot of its rows' serializer starts
 */
record SideStore(String state, String side, @Nullable String heads, EntryLayout layout, int snapshot) {
    static final String LEFT = "left";
    static final String RIGHT = "right";

    private static final String LOG = ".log";
    private static final String EXPIRY = ".expiry";
    private static final String CELLS = "dev.braid.view.internal.CellSerializer$Snapshot";

    /** Each structure is known by the states and counters that it keeps beside its rows. */
    static Map<String, SideStore> all(KeyedStates states, Map<String, Long> ledger) throws IOException {
        Map<String, SideStore> stores = new LinkedHashMap<>();
        Set<String> names = states.paged.keySet();
        String operator = states.ledger.signature().operator();
        for (Map.Entry<String, Integer> paged : states.paged.entrySet()) {
            String name = paged.getKey();
            String rows = states.snapshotClass(paged.getValue());
            String table = withoutSuffix(name, LOG);
            String heads = rows.equals(JavaEitherSerializerSnapshot.class.getName()) ? heads(name, names) : null;
            EntryLayout layout;
            if (operator.equals("Flink SQL regular join") && name.equals("rows")) {
                layout = EntryLayout.BOTH_SIDES;
            } else if (operator.equals("Flink SQL temporal join") && name.equals("fact")) {
                layout = EntryLayout.SQL_FACTS;
            } else if (operator.equals("Flink SQL temporal join") && name.equals("table")) {
                layout = EntryLayout.VERSIONS;
            } else if (names.contains(name + EXPIRY)) {
                layout = EntryLayout.TABLE;
            } else if ((table != null && names.contains(table))
                    || ledger.containsKey(name + ".journal.bytes")
                    || ledger.containsKey(name + ".dead")) {
                layout = EntryLayout.LOG;
            } else if (heads != null) {
                layout = EntryLayout.HEADED;
            } else if (name.startsWith("state[")) {
                layout = EntryLayout.FUNCTION_STATE;
            } else if (rows.equals(CELLS)) {
                layout = EntryLayout.VIEW;
            } else if (ledger.containsKey(name + ".marked")) {
                layout = EntryLayout.VERSIONS;
            } else if (ledger.containsKey(name + ".kind") || ledger.containsKey(name + ".log.bytes")) {
                layout = EntryLayout.BUFFER;
            } else if (name.equals("table") || (name.startsWith("table.") && !name.endsWith(EXPIRY))) {
                layout = EntryLayout.SORTED;
            } else {
                layout = EntryLayout.OTHER;
            }
            if (ledger.containsKey(name + ".rows") || !isIndex(name, rows, layout)) {
                String side = layout == EntryLayout.LOG && table != null ? table : name;
                String headSide = layout == EntryLayout.HEADED ? heads : null;
                stores.put(name, new SideStore(name, side, headSide, layout, paged.getValue()));
            }
        }
        return stores;
    }

    /** The side that an entry of this order counts for. */
    String sideOf(long order) {
        if (layout == EntryLayout.BOTH_SIDES) {
            return order < 0 ? LEFT : RIGHT;
        }
        return heads != null && order == PagedState.HEAD ? heads : side;
    }

    /** A state that is not meant for rows is declared as one of booleans. */
    private static boolean isIndex(String name, String rows, EntryLayout layout) {
        return (layout == EntryLayout.OTHER && rows.equals(BooleanSerializer.BooleanSerializerSnapshot.class.getName()))
                || Stream.of(".keys", "row-index", "collisions").anyMatch(name::endsWith);
    }

    /** The table beside this state that has an index of expiry and no state of its own. */
    private static @Nullable String heads(String body, Set<String> names) {
        for (String name : names) {
            String table = withoutSuffix(name, EXPIRY);
            if (table != null && !names.contains(table) && lane(table).equals(lane(body))) {
                return table;
            }
        }
        return null;
    }

    private static String lane(String name) {
        return name.substring(0, name.lastIndexOf('.') + 1);
    }

    private static @Nullable String withoutSuffix(String name, String suffix) {
        return name.endsWith(suffix) ? name.substring(0, name.length() - suffix.length()) : null;
    }
}

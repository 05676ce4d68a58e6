package dev.braid.table.internal;

import dev.braid.table.spi.Lane;

import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Meters;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.state.ShelfCopy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The shelves, columns and metrics of one {@link Lane}. An operator with one lane has only its main state. With two,
 * the history lane has a second set, which starts as a copy of the main one.
 */
public final class LaneState {
    private static final String SECOND = "history";

    private final Core<?> core;
    private final String prefix;
    private final Meters meters;
    private final boolean clears;
    private final @Nullable LaneState original;
    private final Map<String, Shelf<?>> shelves = new HashMap<>();
    private final Map<String, Column> columns = new HashMap<>();

    private LaneState(Core<?> core, boolean second, boolean clears, @Nullable LaneState original) {
        this.core = core;
        this.prefix = second ? SECOND + "." : "";
        this.meters = second ? core.meters().of(SECOND) : core.meters();
        this.clears = clears;
        this.original = original;
    }

    public static LaneState main(Core<?> core) {
        return new LaneState(core, false, false, null);
    }

    /** The second set, as it was stored. */
    static LaneState second(Core<?> core) {
        return new LaneState(core, true, false, null);
    }

    /** The second set, with each shelf emptied as it is opened. */
    static LaneState secondEmptied(Core<?> core) {
        return new LaneState(core, true, true, null);
    }

    /** The second set, with each part copied from this one as it is opened. */
    LaneState copy() {
        return new LaneState(core, true, true, this);
    }

    public String name(String name) {
        return prefix + name;
    }

    public Meters meters() {
        return meters;
    }

    public <T> Shelf<T> shelf(String name, TypeInformation<T> type) throws Exception {
        return opened(name, core.storage().shelf(name(name), core.serializer(type)));
    }

    public <H, B> Shelf.Headed<H, B> headedShelf(
            String headName, TypeInformation<H> heads, String name, TypeInformation<B> body) throws Exception {
        Shelf.Headed<H, B> both =
                core.storage().headedShelf(name(headName), core.serializer(heads), name(name), core.serializer(body));
        opened(headName, both.heads());
        opened(name, both.body());
        return both;
    }

    public Column column(String name, long initial) {
        Column column = core.storage().ledger().column(name(name), initial);
        columns.put(name, column);
        if (original != null) {
            Column from = Objects.requireNonNull(original.columns.get(name));
            for (int group = 0; group < core.storage().groups().count(); group++) {
                column.set(group, from.get(group));
            }
        }
        return column;
    }

    @SuppressWarnings("unchecked") // Both lanes run the same logic, so a name has one type.
    private <T> Shelf<T> opened(String name, Shelf<T> shelf) throws Exception {
        shelves.put(name, shelf);
        if (clears) {
            ShelfCopy.clear(shelf);
        }
        if (original != null) {
            ShelfCopy.copy((Shelf<T>) Objects.requireNonNull(original.shelves.get(name)), shelf);
        }
        return shelf;
    }
}

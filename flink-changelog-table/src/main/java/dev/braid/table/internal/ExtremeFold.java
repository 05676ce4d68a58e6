package dev.braid.table.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.SortKeys;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** The least or the greatest value of a group. Its values are kept in order, so the next is at hand when one goes. */
final class ExtremeFold<X> implements Fold<X, X> {
    private final RowsByRoute<X> members;
    private final PagedState<X> sorted;
    private final boolean greatest;

    ExtremeFold(Lane<?> lane, RowsByRoute<X> members, TypeInformation<X> type, boolean greatest) throws Exception {
        this.members = members;
        this.sorted = lane.pagedState("sorted", type);
        this.greatest = greatest;
        lane.metrics().of("sorted").held(sorted);
    }

    @Override
    public @Nullable X update(Key group, Key member, RowsByRoute.Swap swap) throws IOException {
        try (Cursor<X> values = sorted.open(group)) {
            if (swap.old() != null && values.find(0, placeOf(swap.old(), member))) {
                values.remove();
            }
            if (swap.now() != null) {
                values.put(0, placeOf(swap.now(), member), 0, 0, swap.now());
            }
            boolean any = greatest ? values.seekBefore(1, Cursor.NO_ID) : values.first();
            return any ? values.row() : null;
        }
    }

    private byte[] placeOf(RowBytes value, Key member) throws IOException {
        ByteArrayOutputStream place = new ByteArrayOutputStream();
        SortKeys.append(members.decode(value), place);
        place.write(member.bytes());
        return place.toByteArray();
    }
}

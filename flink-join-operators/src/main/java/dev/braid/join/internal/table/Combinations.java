package dev.braid.join.internal.table;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.table.spi.RowsByRoute;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks the combinations of one key's rows, one from each input but one, as an odometer does. It holds one row of each
 * on the heap, and no cursor, so it can rest between turns as long as those rows do not change.
 */
final class Combinations {
    private final List<RowsByRoute<Object>> inputs;
    private final Key key;
    private final int fixed;
    private final RowsByRoute.@Nullable Member[] members;
    private final @Nullable Object[] rows;

    /** Starts at the first combination. An input without rows stands at null. */
    Combinations(List<RowsByRoute<Object>> inputs, Key key, int fixed) throws IOException {
        this.inputs = inputs;
        this.key = key;
        this.fixed = fixed;
        this.members = new RowsByRoute.Member[inputs.size()];
        this.rows = new Object[inputs.size()];
        for (int input = 0; input < members.length; input++) {
            if (input != fixed) {
                place(input, inputs.get(input).after(key, null));
            }
        }
    }

    /** Moves on, and returns whether there was another combination. */
    boolean next() throws IOException {
        for (int input = members.length - 1; input >= 0; input--) {
            RowsByRoute.Member current = members[input];
            if (input != fixed && current != null) {
                RowsByRoute.Member following = inputs.get(input).after(key, current.key());
                if (following != null) {
                    place(input, following);
                    return true;
                }
                RowsByRoute.Member first =
                        Objects.requireNonNull(inputs.get(input).after(key, null));
                if (!first.key().equals(current.key())) {
                    place(input, first);
                }
            }
        }
        return false;
    }

    /** The current rows with the given one for the fixed input. The array is reused. */
    @Nullable
    Object[] rowsWith(@Nullable Object row) {
        rows[fixed] = row;
        return rows;
    }

    /** The primary key of an input's current row. */
    @Nullable
    Key keyOf(int input) {
        RowsByRoute.Member member = members[input];
        return member == null ? null : member.key();
    }

    long latestTime() {
        long latest = Times.START;
        for (RowsByRoute.Member member : members) {
            latest = member == null ? latest : Math.max(latest, member.time());
        }
        return latest;
    }

    private void place(int input, RowsByRoute.@Nullable Member member) throws IOException {
        members[input] = member;
        rows[input] = member == null ? null : inputs.get(input).decode(member.row());
    }
}

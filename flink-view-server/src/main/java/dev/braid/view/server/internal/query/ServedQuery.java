package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pull or push query, bound to a view's columns. */
public final class ServedQuery {
    private final Shape shape;
    private final List<Integer> positions;
    private final List<String> names;
    private final Condition where;
    private final boolean push;
    private final long limit;
    private final List<KeyRange> ranges;

    ServedQuery(
            Shape shape,
            List<Integer> positions,
            List<String> names,
            Condition where,
            boolean push,
            long limit,
            List<KeyRange> ranges) {
        this.shape = shape;
        this.positions = positions;
        this.names = names;
        this.where = where;
        this.push = push;
        this.limit = limit;
        this.ranges = ranges;
    }

    public Shape shape() {
        return shape;
    }

    public List<String> columnNames() {
        return List.copyOf(names);
    }

    public List<String> columnTypes() {
        return positions.stream()
                .map(position -> shape.columns().get(position).wireType())
                .toList();
    }

    public boolean isPush() {
        return push;
    }

    public long limit() {
        return limit;
    }

    public List<KeyRange> ranges() {
        return ranges;
    }

    /** The selected cells of a stored row, or null if it does not meet the condition. */
    public @Nullable List<@Nullable Object> select(String row) {
        List<@Nullable Object> cells =
                new ArrayList<>(JsonRecord.parse(row).fields().values());
        if (where.test(cells) != Condition.TRUE) {
            return null;
        }
        List<@Nullable Object> selected = new ArrayList<>(positions.size());
        positions.forEach(position -> selected.add(cells.get(position)));
        return selected;
    }

    /** Selected cells with null in all but the key columns, which is how a row's departure is sent. */
    public List<@Nullable Object> tombstone(List<@Nullable Object> selected) {
        List<@Nullable Object> cells = new ArrayList<>(selected.size());
        for (int i = 0; i < selected.size(); i++) {
            cells.add(shape.key().contains(positions.get(i)) ? selected.get(i) : null);
        }
        return cells;
    }

    /** Whether a row can be told from the others, and from its tombstone, by its selected cells. */
    public boolean canSendTombstones() {
        return shape.isKeyed()
                && positions.containsAll(shape.key())
                && !shape.key().containsAll(positions);
    }
}

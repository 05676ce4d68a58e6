package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pull or push query, bound to a view's columns. */
public final class ServedQuery {
    /**
     * A column of the answer.
     *
     * @param quoted whether the query gave its name in quotes
     * @param key whether it is one of the view's key columns
     */
    public record Output(String name, boolean quoted, ServedType type, boolean key) {}

    private final Shape shape;
    private final List<ColumnPath> paths;
    private final List<Output> outputs;
    private final Condition where;
    private final boolean push;
    private final long limit;
    private final List<KeyRange> ranges;

    ServedQuery(
            Shape shape,
            List<ColumnPath> paths,
            List<Output> outputs,
            Condition where,
            boolean push,
            long limit,
            List<KeyRange> ranges) {
        this.shape = shape;
        this.paths = paths;
        this.outputs = List.copyOf(outputs);
        this.where = where;
        this.push = push;
        this.limit = limit;
        this.ranges = ranges;
    }

    public Shape shape() {
        return shape;
    }

    public List<Output> outputs() {
        return outputs;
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
        List<@Nullable Object> selected = new ArrayList<>(paths.size());
        paths.forEach(path -> selected.add(path.cell(cells)));
        return selected;
    }

    /** Selected cells with null in all that is not from the key, which is how a row's departure is sent. */
    public List<@Nullable Object> tombstone(List<@Nullable Object> selected) {
        List<@Nullable Object> cells = new ArrayList<>(selected.size());
        for (int i = 0; i < selected.size(); i++) {
            cells.add(isFromKey(paths.get(i)) ? selected.get(i) : null);
        }
        return cells;
    }

    /** Whether a row can be told from the others, and from its tombstone, by its selected cells. */
    public boolean canSendTombstones() {
        return shape.isKeyed()
                && shape.key().stream().allMatch(column -> paths.stream().anyMatch(path -> path.isColumn(column)))
                && !paths.stream().allMatch(this::isFromKey);
    }

    private boolean isFromKey(ColumnPath path) {
        return shape.key().contains(path.position());
    }
}

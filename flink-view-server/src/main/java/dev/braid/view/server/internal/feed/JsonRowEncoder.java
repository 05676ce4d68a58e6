package dev.braid.view.server.internal.feed;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.table.Change;
import dev.braid.view.server.Columns;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.internal.schema.Records;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.Shape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Spells a job's rows as JSON. It runs in parallel, ahead of the subtask that orders them. */
public record JsonRowEncoder<T>(String name, Shape shape, Columns.Cells<T> cells) implements Serializable {
    public Delta weighted(T row, long weight) {
        List<? extends @Nullable Object> values = cells.of(row);
        if (values.size() != shape.columns().size()) {
            throw new InputException(
                    name + " has the columns " + shape.names() + ", but a row gave " + values.size() + " values");
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            ServedColumn column = shape.columns().get(i);
            fields.put(column.name(), cell(column, values.get(i)));
        }
        String json = JsonRecord.of(fields).toString();
        if (shape.isKeyed()) {
            return new Delta(key(shape.key().stream().map(values::get).toList()), json, weight);
        }
        return new Delta(shape.kind() == Shape.Kind.STREAM ? "" : json, json, weight);
    }

    /** A delete brings only the table's key, so that must spell the same as the row's key columns. */
    public Delta change(Change<?, T> change) {
        List<? extends @Nullable Object> parts = parts(change.key());
        if (isWholeValue(parts)) {
            parts = List.of(change.key());
        }
        if (parts.size() == shape.key().size()) {
            String key = key(parts);
            Delta delta = change.isDelete() ? new Delta(key, "", 0) : weighted(change.value(), 1);
            if (delta.key().equals(key)) {
                return delta;
            }
        }
        throw new InputException("the table " + name + " has a row with the primary key "
                + Names.quoted(change.key().toString()) + ", which is not what its key columns hold;"
                + " give Columns.key the columns of the primary key, in its order");
    }

    /** A list or record may hold the one key column, or be the value of a nested one. */
    private boolean isWholeValue(List<? extends @Nullable Object> parts) {
        ServedType type = shape.columns().get(shape.key().get(0)).type();
        return shape.key().size() == 1
                && type.isNested()
                && !(parts.size() == 1 && type.nestsLike(Domain.json(parts.get(0))));
    }

    private List<? extends @Nullable Object> parts(Object key) {
        if (key instanceof JsonRecord json) {
            return new ArrayList<>(json.fields().values());
        } else if (key instanceof Tuple tuple) {
            return IntStream.range(0, tuple.getArity())
                    .mapToObj(tuple::<Object>getField)
                    .toList();
        } else if (key instanceof Row row) {
            return IntStream.range(0, row.getArity()).mapToObj(row::getField).toList();
        } else if (key instanceof List<?> list) {
            return list;
        }
        return key instanceof Record record && !(key instanceof JsonNumber) ? Records.values(record) : List.of(key);
    }

    private String key(List<? extends @Nullable Object> values) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            ServedColumn column = shape.columns().get(shape.key().get(i));
            fields.put(column.name(), column.domain().canonical(cell(column, values.get(i))));
        }
        return JsonRecord.of(fields).toString();
    }

    private @Nullable Object cell(ServedColumn column, @Nullable Object value) {
        try {
            return column.domain().cell(value);
        } catch (IllegalArgumentException e) {
            throw new InputException(
                    "the column " + column.name() + " of " + name + " is " + column.sqlType() + ", and "
                            + e.getMessage(),
                    e);
        }
    }
}

package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.query.ServedQuery;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import dev.braid.view.server.internal.store.Subscription;
import dev.braid.view.server.internal.store.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends one query's header and rows, up to its limit. */
final class Answer implements Subscription.Changes {
    private static final String WEIGHT_COLUMN = "ROWWEIGHT";

    private enum Form {
        /** ksqlDB's arrays of cells. A key's new row replaces its old one. */
        ROWS,
        /** Arrays that end in a weight, where the cells alone could not say which row has left. */
        WEIGHT_COLUMN,
        /** Objects with a step and a weight, and one that closes each step. */
        STEPS
    }

    private final ServedQuery query;
    private final Reply reply;
    private final Form form;
    private long rowsLeft;
    private boolean stepHasRows;

    Answer(ServedQuery query, boolean weights, Reply reply) {
        this.query = query;
        this.reply = reply;
        rowsLeft = query.limit();
        if (query.isPush() && weights) {
            form = Form.STEPS;
        } else if (query.isPush() && query.shape().kind() != Shape.Kind.STREAM && !query.canSendTombstones()) {
            form = Form.WEIGHT_COLUMN;
        } else {
            form = Form.ROWS;
        }
    }

    boolean wantsMore() {
        return rowsLeft > 0;
    }

    void header(@Nullable String queryId, long step) throws IOException {
        List<String> names = new ArrayList<>(
                query.outputs().stream().map(ServedQuery.Output::name).toList());
        List<String> types = new ArrayList<>(
                query.outputs().stream().map(output -> output.type().toString()).toList());
        if (form == Form.WEIGHT_COLUMN) {
            names.add(WEIGHT_COLUMN);
            types.add("BIGINT");
        }
        Map<String, @Nullable Object> header = new LinkedHashMap<>();
        header.put("queryId", queryId);
        header.put("columnNames", names);
        header.put("columnTypes", types);
        header.put("step", step);
        reply.add(JsonRecord.of(header));
    }

    void snapshot(Version version) throws IOException {
        for (KeyRange range : query.ranges()) {
            if (!wantsMore()) {
                break;
            }
            version.read(range, (row, copies) -> {
                List<@Nullable Object> cells = query.select(row);
                if (cells != null) {
                    send(version.step(), cells, copies);
                }
                return wantsMore();
            });
        }
        stepHasRows = true;
        endStep(version.step());
    }

    @Override
    public void change(long step, Entry before, Entry after) throws IOException {
        List<@Nullable Object> old = before.copies() == 0 ? null : query.select(before.row());
        List<@Nullable Object> now = after.copies() == 0 ? null : query.select(after.row());
        if (now != null && now.equals(old)) {
            send(step, now, after.copies() - before.copies());
            return;
        }
        if (old != null && form != Form.ROWS) {
            send(step, old, -before.copies());
        } else if (old != null && now == null) {
            send(step, query.tombstone(old), 1);
        }
        if (now != null) {
            send(step, now, after.copies());
        }
    }

    @Override
    public void endStep(long step) throws IOException {
        // The limit may have cut the step short.
        if (form == Form.STEPS && stepHasRows && wantsMore()) {
            reply.add(JsonFields.record(Map.entry("step", step), Map.entry("closed", true)));
        }
        stepHasRows = false;
    }

    private void send(long step, List<@Nullable Object> cells, long weight) throws IOException {
        if (weight == 0 || !wantsMore()) {
            return;
        }
        stepHasRows = true;
        switch (form) {
            case ROWS -> {
                for (long copy = 0; copy < weight && wantsMore(); copy++) {
                    add(cells);
                }
            }
            case WEIGHT_COLUMN -> {
                List<@Nullable Object> weighted = new ArrayList<>(cells);
                weighted.add(new JsonNumber(Long.toString(weight)));
                add(weighted);
            }
            case STEPS ->
                add(JsonFields.record(Map.entry("step", step), Map.entry("weight", weight), Map.entry("row", cells)));
        }
    }

    private void add(Object row) throws IOException {
        reply.add(row);
        rowsLeft--;
    }
}

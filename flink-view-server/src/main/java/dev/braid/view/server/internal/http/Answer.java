package dev.braid.view.server.internal.http;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.query.ServedQuery;
import dev.braid.view.server.internal.query.ServedQuery.Output;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.schema.ServedType;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import dev.braid.view.server.internal.store.Subscription;
import dev.braid.view.server.internal.store.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Sends one query's header and rows, up to its limit. */
final class Answer implements Subscription.Changes {
    private static final Output WEIGHT_COLUMN = new Output("ROWWEIGHT", false, ServedType.named("BIGINT"), false);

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
    private final AnswerStyle style;
    private final List<AnswerStyle.Speller> spellers;
    private final boolean tagged;
    private final Form form;
    private long rowsLeft;
    private boolean stepHasRows;

    Answer(ServedQuery query, QueryProperties properties, Reply reply) {
        this.query = query;
        this.reply = reply;
        style = properties.style();
        spellers = query.outputs().stream()
                .map(output -> properties.style().speller(output.type()))
                .toList();
        tagged = reply.format() == WireFormat.TAGGED;
        rowsLeft = query.limit();
        // A program written for ksqlDB knows no weights, and would take a row that has left for a new one.
        boolean bare = style == AnswerStyle.KSQLDB ? query.shape().isKeyed() : query.canSendTombstones();
        if (query.isPush() && properties.weights()) {
            form = Form.STEPS;
        } else if (query.isPush() && query.shape().kind() != Shape.Kind.STREAM && !bare) {
            form = Form.WEIGHT_COLUMN;
        } else {
            form = Form.ROWS;
        }
    }

    boolean wantsMore() {
        return rowsLeft > 0;
    }

    /** Only a push query has an id. */
    void header(@Nullable String queryId, long step) throws IOException {
        List<Output> outputs = new ArrayList<>(query.outputs());
        if (form == Form.WEIGHT_COLUMN) {
            outputs.add(WEIGHT_COLUMN);
        }
        List<String> names =
                new ArrayList<>(style.names(outputs.stream().map(Output::name).toList()));
        List<String> types = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            types.add(style.typeName(outputs.get(i).type()));
            if (outputs.get(i).quoted()) {
                names.set(i, outputs.get(i).name());
            }
        }
        Map<String, @Nullable Object> header = new LinkedHashMap<>();
        if (tagged) {
            StringJoiner schema = new StringJoiner(", ");
            for (int i = 0; i < outputs.size(); i++) {
                boolean key = outputs.get(i).key() && !query.isPush();
                schema.add(ServedType.quote(names.get(i)) + " " + types.get(i) + (key ? " KEY" : ""));
            }
            // This form's clients need an id for a pull query too.
            header.put(
                    "queryId",
                    queryId == null ? "query_" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE) : queryId);
            header.put("schema", schema.toString());
        } else {
            header.put("queryId", queryId);
            header.put("columnNames", names);
            header.put("columnTypes", types);
        }
        header.put("step", step);
        reply.add(tagged ? JsonFields.record(Map.entry("header", JsonRecord.of(header))) : JsonRecord.of(header));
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
            sendTombstone(query.tombstone(old));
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

    /** Ends a push query that was not cut off. */
    void complete() throws IOException {
        if (tagged) {
            reply.add(JsonFields.record(Map.entry("finalMessage", wantsMore() ? "Query Completed" : "Limit Reached")));
        }
    }

    /** ksqlDB sends a tombstone only in the form that can mark it as one. */
    private void sendTombstone(List<@Nullable Object> cells) throws IOException {
        if (wantsMore() && tagged) {
            JsonRecord row = JsonFields.record(Map.entry("columns", spelled(cells)), Map.entry("tombstone", true));
            add(JsonFields.record(Map.entry("row", row)));
        } else if (wantsMore() && style == AnswerStyle.BRAID) {
            add(cells);
        }
    }

    private void send(long step, List<@Nullable Object> selected, long weight) throws IOException {
        if (weight == 0 || !wantsMore()) {
            return;
        }
        stepHasRows = true;
        List<@Nullable Object> cells = spelled(selected);
        switch (form) {
            case ROWS -> {
                for (long copy = 0; copy < weight && wantsMore(); copy++) {
                    addCells(cells);
                }
            }
            case WEIGHT_COLUMN -> {
                cells.add(new JsonNumber(Long.toString(weight)));
                addCells(cells);
            }
            case STEPS ->
                add(JsonFields.record(Map.entry("step", step), Map.entry("weight", weight), Map.entry("row", cells)));
        }
    }

    private List<@Nullable Object> spelled(List<@Nullable Object> cells) {
        List<@Nullable Object> spelled = new ArrayList<>(cells.size() + 1);
        for (int i = 0; i < cells.size(); i++) {
            spelled.add(spellers.get(i).orNull(cells.get(i)));
        }
        return spelled;
    }

    private void addCells(List<@Nullable Object> cells) throws IOException {
        add(tagged ? JsonFields.record(Map.entry("row", JsonFields.record(Map.entry("columns", cells)))) : cells);
    }

    private void add(Object row) throws IOException {
        reply.add(row);
        rowsLeft--;
    }
}

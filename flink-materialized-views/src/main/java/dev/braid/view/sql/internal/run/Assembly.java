package dev.braid.view.sql.internal.run;

import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.Node;
import dev.braid.view.sql.internal.plan.Op;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Adds a script's relations to a job, each once, and only those that are asked for or read. */
public final class Assembly {
    private final Script script;
    private final Sources sources;
    private final Map<String, ZStream<SqlRow>> collections = new HashMap<>();
    private final Once<ZStream<SqlRow>> operators = new Once<>();
    private final StreamOperators streams;
    private final StepOperators steps;
    private final Map<String, Readers> readers = new HashMap<>();

    public Assembly(Script script, Sources sources) {
        this.script = script;
        this.sources = sources;
        this.streams = new StreamOperators(script, sources, this);
        this.steps = new StepOperators(sources, streams);
    }

    /** A table or a view, in steps, for a reader whose state is built from all of its changes. */
    public ZStream<SqlRow> read(Relation relation, String readerId, String readerName) {
        ZStream<SqlRow> rows = collection(relation);
        Objects.requireNonNull(readers.get(relation.id())).add(readerId, readerName);
        return rows;
    }

    public ZStream<SqlRow> collection(Relation relation) {
        if (!readers.containsKey(relation.id())) {
            if (relation.derived() != null) {
                watch(relation, collection(relation, relation.derived().plan()));
            } else {
                sources.collections(relation).forEach(this::watch);
            }
        }
        return Objects.requireNonNull(collections.get(relation.id()));
    }

    private void watch(Relation relation, ZStream<SqlRow> rows) {
        Readers watcher = new Readers(relation.name());
        String uid = relation.uid("readers");
        rows.stream().map(watcher, rows.stream().getType()).uid(uid).name(uid);
        readers.put(relation.id(), watcher);
        collections.put(relation.id(), rows);
    }

    /** A stream on event time. If it has times, ROWTIME follows its columns. */
    public DataStream<SqlRow> stream(Relation relation) {
        return streams.relations().stream(relation);
    }

    private ZStream<SqlRow> collection(Relation owner, Node node) {
        if (node.op() instanceof Op.Scan scan) {
            return read(script.get(scan.name()), owner.uid("reader"), owner.name());
        }
        String uid = owner.uid(node);
        return operators.get(uid, () -> {
            if (node.op() instanceof Op.Constant constant) {
                ArrayList<ArrayList<@Nullable Object>> rows = new ArrayList<>();
                constant.rows().forEach(row -> rows.add(new ArrayList<>(row.values())));
                return operators
                        .get(owner.uid("unit"), () -> sources.unit(owner.uid("unit")))
                        .flatMap(
                                (unit, out) -> rows.forEach(row -> out.collect(SqlRow.of(row.toArray()))), SqlRow.TYPE);
            }
            return steps.add(owner, node, uid, input -> collection(owner, input));
        });
    }
}

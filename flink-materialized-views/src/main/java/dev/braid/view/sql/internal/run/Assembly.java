package dev.braid.view.sql.internal.run;

import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.spi.Fills;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Adds a script's relations to a job, each once, and only those that are asked for or read. Among its own operators a
 * view's rows may carry the marks of a {@linkplain Fills fill}, so every other reader gets them through an exit.
 */
public final class Assembly {
    private final Script script;
    private final Sources sources;
    private final Map<String, Readers> readers = new HashMap<>();
    private final Map<String, ZStream<SqlRow>> rows = new HashMap<>();
    private final Once<ZStream<SqlRow>> units = new Once<>();
    private final Once<ZStream<SqlRow>> exits = new Once<>();
    private final Once<Part> parts = new Once<>();
    private final StreamOperators streams;
    private final StepOperators steps;
    private final RestoredJob restored;

    /** A node of a view's plan in the job. */
    private record Part(ZStream<SqlRow> rows, ViewInputs.Unkept unkept) {}

    public Assembly(Script script, Sources sources) {
        this.script = script;
        this.sources = sources;
        this.streams = new StreamOperators(script, sources, this);
        this.steps = new StepOperators(sources, streams);
        this.restored = new RestoredJob(sources.env(), script.stored().operators());
    }

    /**
     * A table or a view, in steps, for a reader whose state is built from all of its changes. If the reader is new at a
     * restore, its first step has all the rows; or else the restore is refused.
     *
     * @param readerId the uid of one of the reader's operators, or a word for its role
     */
    ZStream<SqlRow> read(Relation relation, String readerId, String readerName) {
        ZStream<SqlRow> all = rows(relation);
        boolean isNew = restored.lacks(relation) || restored.lacksReader(readerId);
        Readers watcher = readers(relation);
        watcher.addOwner(readerId, readerName, isNew && Fills.canFill(all));
        if (!Fills.isHeld(all)) {
            watcher.addUnfillable(readerId, readerName);
        }
        return exit(relation, readerId, readerName, isNew);
    }

    /** The same for those who ask in Java. Of rows that are not held, a new reader gets the changes from then on. */
    public ZStream<SqlRow> collection(Relation relation) {
        return exit(relation, Fills.IN_JAVA, "the job's reader of " + relation.name(), restored.lacks(relation));
    }

    /** Refuses a restore at which this view has changed, for a topic from which its old rows could not be taken. */
    void refuseChange(Relation view, String topic) {
        Fills.pin(
                sources.env(),
                view.id() + " in " + topic,
                view.version(),
                view.name() + " has changed since the checkpoint, and the rows that it had would stay in the topic "
                        + topic + ". Write it to another, with WITH (KAFKA_TOPIC='…')");
    }

    /** A stream on event time. If it has times, ROWTIME follows its columns. */
    public DataStream<SqlRow> stream(Relation relation) {
        return streams().plain(relation, streams().stream(relation));
    }

    /** The script's streams. */
    Streams streams() {
        return streams.relations();
    }

    private ZStream<SqlRow> exit(Relation relation, String readerId, String readerName, boolean isNew) {
        ZStream<SqlRow> all = rows(relation);
        String uid = relation.uid("for-" + readerId);
        if (restored.endedWithout(relation, uid)) {
            return all;
        }
        Fills.Exit exit = new Fills.Exit(relation.id(), relation.version(), readerId);
        return exits.get(uid, () -> Fills.exit(all, exit, uid, readerName, isNew));
    }

    private ZStream<SqlRow> rows(Relation relation) {
        if (!rows.containsKey(relation.id())) {
            if (relation.derived() != null) {
                watch(relation, view(relation, relation.derived().plan()));
            } else {
                sources.collections(relation).forEach(this::watch);
            }
        }
        return Objects.requireNonNull(rows.get(relation.id()));
    }

    private Readers readers(Relation relation) {
        return Objects.requireNonNull(readers.get(relation.id()));
    }

    private void watch(Relation relation, ZStream<SqlRow> all) {
        String uid = relation.uid("readers");
        Readers watcher = new Readers(relation.name(), uid);
        DataStream<Weighted<SqlRow>> changes = all.stream();
        // It needs no rows, and an output that gets none saves a copy of each.
        if (changes instanceof SingleOutputStreamOperator<Weighted<SqlRow>> operator) {
            changes = operator.getSideOutput(new OutputTag<>("no rows", changes.getType()));
        }
        changes.map(watcher, changes.getType()).uid(uid).name(uid);
        readers.put(relation.id(), watcher);
        rows.put(relation.id(), all);
        restored.expect(relation);
    }

    private ZStream<SqlRow> view(Relation view, Node plan) {
        ViewInputs inputs = new ViewInputs(view, restored, this::readers);
        Part whole = part(view, plan, inputs);
        inputs.finish(whole.unkept, sources.env());
        return whole.rows;
    }

    private Part part(Relation owner, Node node, ViewInputs inputs) {
        if (node.op() instanceof Op.Scan scan) {
            Relation read = script.get(scan.name());
            ZStream<SqlRow> all = rows(read);
            return new Part(all, inputs.scan(read, all));
        }
        String uid = owner.uid(node);
        return parts.get(uid, () -> {
            if (node.op() instanceof Op.Constant constant) {
                return new Part(constant(owner, constant), inputs.constant());
            }
            List<ViewInputs.Unkept> read = new ArrayList<>();
            ZStream<SqlRow> result = steps.add(owner, node, uid, input -> {
                Part part = part(owner, input, inputs);
                read.add(part.unkept);
                return part.rows;
            });
            return new Part(result, inputs.operator(uid, read, Fills.comesFrom(result, uid)));
        });
    }

    private ZStream<SqlRow> constant(Relation owner, Op.Constant constant) {
        ArrayList<ArrayList<@Nullable Object>> values = new ArrayList<>();
        constant.rows().forEach(row -> values.add(new ArrayList<>(row.values())));
        return units.get(owner.uid("unit"), () -> sources.unit(owner.uid("unit")))
                .flatMap((unit, out) -> values.forEach(row -> out.collect(SqlRow.of(row.toArray()))), SqlRow.TYPE);
    }
}

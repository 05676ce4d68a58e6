package dev.braid.view.sql.internal.run;

import dev.braid.engine.operator.Unions;
import dev.braid.engine.operator.Upstream;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Adds to a job the operators of a plan that run on event time. */
final class StreamOperators {
    private final Script script;
    private final Sources sources;
    private final Assembly assembly;
    private final Streams relations;
    private final Entrances entrances;
    private final Once<DataStream<SqlRow>> streams = new Once<>();

    StreamOperators(Script script, Sources sources, Assembly assembly) {
        this.script = script;
        this.sources = sources;
        this.assembly = assembly;
        this.relations = new Streams(script, sources, this);
        this.entrances = new Entrances(sources, this);
    }

    Entrances entrances() {
        return entrances;
    }

    Streams relations() {
        return relations;
    }

    /** Each lookup reads its table for itself, so one that is added later loads all of it. */
    private ChangelogTable<SqlRow, SqlRow> table(Relation relation, Relation owner, String uid) {
        if (relation.source() != null) {
            return sources.table(relation, uid + "-table");
        }
        DataStream<Change<SqlRow, SqlRow>> changes = assembly.read(relation, uid, owner.name())
                .groupBy(new SqlRows.Picked(relation.key()), SqlRow.TYPE)
                .uid(uid + "-changes")
                .toChanges();
        // A lookup in a bounded view waits for its end anyway.
        if (!Upstream.isBounded(changes)) {
            changes = entrances.clock(relation).afterCatchUp(changes, uid + "-caught-up");
        }
        return ChangelogTable.fromChanges(changes).keepForever().uid(uid + "-table");
    }

    DataStream<SqlRow> stream(Relation owner, Node node) {
        Op op = node.op();
        if (op instanceof Op.Scan) {
            return relations.scan(node);
        }
        String uid = owner.uid(node);
        return streams.get(uid, () -> {
            DataStream<SqlRow> input = stream(owner, node.input());
            FlatMapFunction<SqlRow, SqlRow> rowWise = RowWiseOperators.of(op);
            if (rowWise != null) {
                return InOrder.flatMap(input, uid, SqlRow.TYPE, ReadOrders.through(rowWise));
            } else if (op instanceof Op.Lookup lookup) {
                return new JoinOperators(node, uid)
                        .lookup(lookup, input, table(script.get(lookup.table().name()), owner, uid));
            } else if (op instanceof Op.Temporal temporal) {
                var versions = sources.versions(script.get(temporal.table().name()), uid + "-table");
                JoinOperators join = new JoinOperators(node, uid);
                var answers = join.temporal(temporal.lookup(), input, versions, sources.dropsLate());
                DataStream<SqlRow> output = join.found(temporal.lookup(), answers.output());
                sources.reportLate(owner, uid, answers.late());
                return output;
            } else if (op instanceof Op.Interval interval) {
                var result = new JoinOperators(node, uid)
                        .interval(interval, input, stream(owner, node.inputs().get(1)), sources.dropsLate());
                DataStream<SqlRow> output = result.output();
                sources.reportLate(owner, uid + "-left", result.lateLeft());
                sources.reportLate(owner, uid + "-right", result.lateRight());
                return output;
            }
            @SuppressWarnings("unchecked") // The varargs of union.
            DataStream<SqlRow> all = node.inputs().stream()
                    .map(part -> stream(owner, part))
                    .reduce((some, more) -> some.union(more))
                    .orElseThrow();
            return Unions.keepingTime(all, uid);
        });
    }
}

package dev.braid.view.sql.internal.run;

import dev.braid.common.OperatorIds;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.Node;
import dev.braid.view.sql.internal.plan.Op;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.Script;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Adds a script's streams to a job, each once, with the hidden columns that queries read. */
final class Streams {
    private final Script script;
    private final Sources sources;
    private final StreamOperators operators;
    private final Once<DataStream<SqlRow>> streams = new Once<>();

    Streams(Script script, Sources sources, StreamOperators operators) {
        this.script = script;
        this.sources = sources;
        this.operators = operators;
    }

    /** The rows that a plan's scan reads. Scans that read the same rows get the same stream. */
    DataStream<SqlRow> scan(Node scan) {
        return stream(script.get(((Op.Scan) scan.op()).name()));
    }

    /** A stream on event time. If it has times, ROWTIME follows its columns. */
    DataStream<SqlRow> stream(Relation relation) {
        return streams.get(relation.id(), () -> {
            DataStream<SqlRow> rows = relation.derived() == null
                    ? sources.stream(relation)
                    : operators.stream(relation, relation.derived().plan());
            Shown shown = new Shown(relation.columns().size(), relation.timed());
            return relation.timed() || !relation.unselectedKey().isEmpty()
                    ? OperatorIds.stateless(rows.process(shown, SqlRow.TYPE))
                            .name(relation.id() + "-rowtime")
                            .setParallelism(rows.getParallelism())
                    : rows;
        });
    }

    /** Cuts a row to its columns, and adds ROWTIME if it has one. */
    private static final class Shown extends ProcessFunction<SqlRow, SqlRow> {
        private static final long serialVersionUID = 1L;

        private final int width;
        private final boolean timed;

        Shown(int width, boolean timed) {
            this.width = width;
            this.timed = timed;
        }

        @Override
        public void processElement(SqlRow row, Context context, Collector<SqlRow> out) {
            out.collect(SqlRows.concat(row, width, SqlRow.of(context.timestamp()), timed ? 1 : 0));
        }
    }
}

package dev.braid.view.sql.internal.run;

import dev.braid.common.OperatorIds;
import dev.braid.engine.operator.Unions;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.plan.Node;
import dev.braid.view.sql.internal.plan.Op;
import dev.braid.view.sql.internal.plan.Relation;
import dev.braid.view.sql.internal.plan.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Adds a script's relations to a job, each once, and only those that are asked for or read. */
public final class Assembly {
    private final Script script;
    private final Sources sources;
    private final Map<String, ZStream<SqlRow>> collections = new HashMap<>();
    private final Map<String, DataStream<SqlRow>> streams = new HashMap<>();
    private final Map<String, Readers> readers = new HashMap<>();

    public Assembly(Script script, Sources sources) {
        this.script = script;
        this.sources = sources;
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
        return once(streams, relation.id(), () -> {
            DataStream<SqlRow> rows = relation.derived() == null
                    ? sources.stream(relation)
                    : stream(relation, relation.derived().plan());
            return relation.timed()
                    ? OperatorIds.stateless(rows.process(new WithRowtime(), SqlRow.TYPE))
                            .name(relation.id() + "-rowtime")
                            .setParallelism(rows.getParallelism())
                    : rows;
        });
    }

    /** Each lookup reads its table for itself, so one that is added later loads all of it. */
    private ChangelogTable<SqlRow, SqlRow> table(Relation relation, Relation owner, String uid) {
        if (relation.source() != null) {
            return sources.table(relation, uid + "-table");
        }
        DataStream<Change<SqlRow, SqlRow>> changes = read(relation, uid, owner.name())
                .groupBy(new SqlRows.Picked(relation.key()), SqlRow.TYPE)
                .uid(uid + "-changes")
                .toChanges();
        return ChangelogTable.fromChanges(changes).keepForever().uid(uid + "-table");
    }

    private ZStream<SqlRow> collection(Relation owner, Node node) {
        if (node.op() instanceof Op.Scan scan) {
            return read(script.get(scan.name()), owner.uid("reader"), owner.name());
        }
        String uid = owner.uid(node);
        return once(collections, uid, () -> {
            if (node.op() instanceof Op.Constant constant) {
                ArrayList<ArrayList<@Nullable Object>> rows = new ArrayList<>();
                constant.rows().forEach(row -> rows.add(new ArrayList<>(row.values())));
                return once(collections, owner.uid("unit"), () -> sources.unit(owner.uid("unit")))
                        .flatMap(
                                (unit, out) -> rows.forEach(row -> out.collect(SqlRow.of(row.toArray()))), SqlRow.TYPE);
            }
            return node.op() == Op.Plain.ENTER
                    ? entered(owner, node.input())
                    : stepped(owner, node, collection(owner, node.input()), uid);
        });
    }

    /** A stream enters the clock once, before any view's filters, so that its rows have one step in all of them. */
    private ZStream<SqlRow> entered(Relation owner, Node node) {
        if (node.op() instanceof Op.Scan scan) {
            return once(
                    collections,
                    scan.name(),
                    () -> ZStream.inserts(sources.clock().stamp(stream(owner, node))));
        }
        if (node.op() instanceof Op.Compute compute) {
            return entered(owner, node.input()).flatMap(new Computed(compute.program()), SqlRow.TYPE);
        }
        if (node.op() == Op.Plain.UNION) {
            return node.inputs().stream()
                    .map(input -> entered(owner, input))
                    .reduce(ZStream::union)
                    .orElseThrow();
        }
        return ZStream.inserts(sources.clock().stamp(stream(owner, node)));
    }

    private ZStream<SqlRow> stepped(Relation owner, Node node, ZStream<SqlRow> input, String uid) {
        Op op = node.op();
        if (op instanceof Op.Compute compute) {
            return input.flatMap(new Computed(compute.program()), SqlRow.TYPE);
        } else if (op instanceof Op.Aggregate aggregate) {
            return Aggregates.aggregate(input, aggregate, uid);
        } else if (op instanceof Op.Top top) {
            return Aggregates.top(input, top, uid);
        } else if (op instanceof Op.Join join) {
            return new JoinOperators(node, uid)
                    .inSteps(join, input, collection(owner, node.inputs().get(1)));
        }
        return switch ((Op.Plain) op) {
            case UNION ->
                node.inputs().stream()
                        .map(part -> collection(owner, part))
                        .reduce(ZStream::union)
                        .orElseThrow();
            case NEGATE -> input.negate();
            case DISTINCT -> input.distinct(uid);
            case POSITIVE -> input.mapWeights(uid, weight -> Math.max(weight, 0));
            case CONSOLIDATE -> input.consolidate(uid);
            case ENTER -> throw new IllegalStateException("these rows are already in steps");
        };
    }

    private DataStream<SqlRow> stream(Relation owner, Node node) {
        Op op = node.op();
        if (op instanceof Op.Scan scan) {
            return stream(script.get(scan.name()));
        }
        String uid = owner.uid(node);
        return once(streams, uid, () -> {
            DataStream<SqlRow> input = stream(owner, node.input());
            if (op instanceof Op.Compute compute) {
                return InOrder.flatMap(input, uid, SqlRow.TYPE, new Computed(compute.program()));
            } else if (op instanceof Op.Lookup lookup) {
                return new JoinOperators(node, uid)
                        .lookup(lookup, input, table(script.get(lookup.table().name()), owner, uid));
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

    /** Making one value may make others, which {@code computeIfAbsent} forbids. */
    private static <T> T once(Map<String, T> made, String name, Supplier<T> make) {
        T value = made.get(name);
        if (value == null) {
            value = make.get();
            made.put(name, value);
        }
        return value;
    }

    private record Computed(Program program) implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) {
            SqlRow result = program.apply(row);
            if (result != null) {
                out.collect(result);
            }
        }
    }

    private static final class WithRowtime extends ProcessFunction<SqlRow, SqlRow> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement(SqlRow row, Context context, Collector<SqlRow> out) {
            out.collect(SqlRows.concat(row, row.size(), SqlRow.of(context.timestamp()), 1));
        }
    }
}

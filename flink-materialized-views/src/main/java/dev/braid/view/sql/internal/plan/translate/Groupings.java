package dev.braid.view.sql.internal.plan.translate;

import com.google.common.collect.Lists;
import dev.braid.common.Times;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.OwnAggregate;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.validate.AggregateFunctions;
import dev.braid.view.sql.internal.plan.validate.WindowClause;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.calcite.util.Util;

/** Translates one aggregate, in windows or not. */
record Groupings(Translator translator, Aggregate aggregate) {
    Groupings {
        if (aggregate.getGroupType() != Aggregate.Group.SIMPLE) {
            throw new Unsupported(
                    "ROLLUP, CUBE and GROUPING SETS are not supported; unite one query for each grouping");
        }
    }

    Node plain() {
        RelNode input = aggregate.getInput();
        Translator.Rows rows = translator.rows(input);
        if (aggregate.getAggCallList().isEmpty() && !groups().isEmpty()) {
            List<RexNode> keys = groups().stream()
                    .<RexNode>map(i -> translator.rex.makeInputRef(input, i))
                    .toList();
            return translator
                    .collection(translator.compute(rows, names(), List.of(), keys), "DISTINCT or GROUP BY")
                    .then(Op.Plain.DISTINCT, "Distinct");
        }
        Op.Aggregate op = op();
        Node collection = translator.collection(rows, "an aggregate");
        for (Op.Call call : op.calls()) {
            if (call.function().needsArrival() && !rows.stream()) {
                throw new Unsupported(call.function() + " needs a stream, whose events have an order; for a table,"
                        + " filter on ROW_NUMBER() OVER (PARTITION BY … ORDER BY …)");
            } else if (rows.stream() && call.followsOrder()) {
                collection = arrivals(rows);
            }
        }
        return Node.of(
                op, List.of(collection), Rels.width(aggregate), ImmutableIntList.identity(groups().size()), text(op));
    }

    Node windowed() {
        Query.Window clause = Objects.requireNonNull(translator.query.window());
        Translator.Rows rows = translator.rows(aggregate.getInput());
        translator.collection(rows, "WINDOW");
        if (!rows.stream() && WindowClause.mayStayOpen(clause) && readsEvents(rows.node())) {
            throw new NeedsAllRows();
        } else if (!rows.stream()) {
            throw clause.at()
                    .refuse("these windows close by a stream's event time, and their rows are a table's;"
                            + " join streams WITHIN a time, and tables by their whole key");
        } else if (!rows.timed()) {
            throw clause.at().refuse("WINDOW needs event times; give a stream on a file its TIMESTAMP column");
        }
        Op.Aggregate op = op();
        List<Integer> key = new ArrayList<>(ImmutableIntList.identity(groups().size()));
        for (Op.Function bound : List.of(Op.Function.WINDOWSTART, Op.Function.WINDOWEND)) {
            key.add(groups().size()
                    + Lists.transform(op.calls(), Op.Call::function).indexOf(bound));
        }
        if (clause.advance() == 0
                && op.calls().stream()
                        .anyMatch(call -> call.distinct()
                                && (call.function() == Op.Function.SUM || call.function() == Op.Function.AVG))) {
            throw clause.at().refuse("two sessions cannot merge a SUM or an AVG of DISTINCT values; use COLLECT_SET");
        }
        String windows = clause.advance() == 0
                ? "sessions with a gap of " + Times.span(clause.size())
                : "windows of " + Times.span(clause.size())
                        + (clause.isTumbling() ? "" : " every " + Times.span(clause.advance()));
        return Node.of(
                new Op.Window(op, clause, WindowClause.windows(clause), columns()),
                List.of(arrivals(rows)),
                Rels.width(aggregate),
                key,
                text(op) + " in " + windows + (clause.emitsFinal() ? ", once closed" : ""));
    }

    private boolean readsEvents(Node rows) {
        return rows.reads().stream()
                .map(translator.catalog::get)
                .anyMatch(read -> read.timed() || Column.indexOf(read.columns(), Relation.ROWTIME) >= 0);
    }

    private static Node arrivals(Translator.Rows rows) {
        return Node.of(
                Op.Plain.ARRIVE, List.of(rows.node()), rows.node().width() + 2, null, "Enter the steps, in order");
    }

    private Op.Aggregate op() {
        return new Op.Aggregate(
                groups(), aggregate.getAggCallList().stream().map(this::call).toList(), translator.errors);
    }

    private Op.Call call(AggregateCall call) {
        Op.Function function = AggregateFunctions.aggregate(call.getAggregation());
        String name = call.getAggregation().getName();
        if (function == null || call.distinctKeys != null) {
            throw new Unsupported(call.getParserPosition(), "the aggregate " + name + " is not supported");
        }
        List<Integer> arguments = List.copyOf(call.getArgList());
        ColumnType type = SqlTypes.held(call.getType());
        ColumnType input = arguments.isEmpty() ? type : Rels.type(aggregate.getInput(), arguments.get(0));
        if (input.kind().isNested() && (function == Op.Function.MIN || function == Op.Function.MAX)) {
            throw new Unsupported(
                    call.getParserPosition(), name + " takes single values; for a " + input.kind() + ", use TOPK");
        }
        Op.Options options = call.getAggregation() instanceof OwnAggregate own ? own.options : Op.Options.NONE;
        return new Op.Call(function, call.isDistinct(), arguments, call.filterArg, input, type, options);
    }

    private String text(Op.Aggregate op) {
        return op.calls().stream()
                .filter(call -> !call.function().isWindowBound())
                .map(call -> call.function() + "(" + (call.distinct() ? "DISTINCT " : "")
                        + String.join(", ", Util.select(names(), call.arguments())) + ")")
                .collect(Collectors.joining(
                        ", ", "Aggregate ", groups().isEmpty() ? "" : " by " + Util.select(names(), groups())));
    }

    private List<Integer> groups() {
        return List.copyOf(aggregate.getGroupSet().asList());
    }

    private List<Column> columns() {
        return IntStream.range(0, names().size())
                .mapToObj(i -> new Column(names().get(i), Rels.type(aggregate.getInput(), i)))
                .toList();
    }

    private List<String> names() {
        return aggregate.getInput().getRowType().getFieldNames();
    }
}

package dev.braid.view.sql.internal.plan.translate;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.code.Generator;
import dev.braid.view.sql.internal.code.PlanLiterals;
import dev.braid.view.sql.internal.code.Printer;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.Explode;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.algebra.SplitJoin;
import dev.braid.view.sql.internal.plan.algebra.WindowedAggregate;
import dev.braid.view.sql.internal.plan.model.EventTimes;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import dev.braid.view.sql.internal.plan.model.Traits;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Intersect;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.calcite.util.Util;

/**
 * Turns Calcite's plan into Braid's. Rows stay on event time for as long as they are a stream, and enter the steps at
 * the first operator that needs a collection.
 */
public final class Translator {
    final ScriptCatalog catalog;
    final Query query;
    final RexBuilder rex;

    /** Whether the result must be a stream. */
    final boolean streamOnly;

    /** Whether a view's windows close, and its joins of streams are lookups and interval joins wherever they can be. */
    final boolean onEventTime;

    final ComputeErrors errors;

    /** A node, and whether its rows are a stream on event time; if {@code timed}, they do have times. */
    public record Rows(Node node, boolean stream, boolean timed) {
        static Rows stepped(Node node) {
            return new Rows(node, false, false);
        }

        public Node inSteps() {
            return stream ? node.then(Op.Plain.ENTER, "Enter the steps") : node;
        }
    }

    public Translator(
            ScriptCatalog catalog, String owner, Query query, boolean streamOnly, boolean onEventTime, RexBuilder rex) {
        this.onEventTime = onEventTime;
        this.catalog = catalog;
        this.errors = new ComputeErrors(owner, catalog.computeErrorsGiveNull());
        this.query = query;
        this.streamOnly = streamOnly;
        this.rex = rex;
    }

    /** The result has the types that these {@code fields} had in the query as it was first converted. */
    public Rows translate(RelNode best, RelNode original, List<Integer> fields) {
        Rows rows = as(
                best,
                fields.stream()
                        .map(field ->
                                original.getRowType().getFieldList().get(field).getType())
                        .toList());
        if (streamOnly && !rows.stream) {
            throw new Unsupported("this query reads no stream, so its result is a table; use CREATE TABLE … AS");
        }
        return rows;
    }

    Rows rows(RelNode rel) {
        if (rel instanceof TableScan scan) {
            Relation relation = Rels.scanned(scan, catalog);
            return new Rows(relation.scan(query).with(Traits.of(relation)), relation.stream(), relation.timed());
        } else if (rel instanceof Values values) {
            List<SqlRow> rows = values.getTuples().stream()
                    .map(tuple -> SqlRow.of(IntStream.range(0, tuple.size())
                            .mapToObj(i -> PlanLiterals.value(tuple.get(i), Rels.type(rel, i)))
                            .toArray()))
                    .toList();
            return new Rows(
                    Node.of(new Op.Constant(rows), List.of(), Rels.width(rel), null, rows.size() + " constant rows"),
                    false,
                    false);
        } else if (rel instanceof Project || rel instanceof Filter) {
            return new Projections(this).translate(rel);
        } else if (rel instanceof Join join) {
            return new Joins(this, join).translate();
        } else if (rel instanceof Aggregate aggregate) {
            return Rows.stepped(new Groupings(this, aggregate).plain());
        } else if (rel instanceof WindowedAggregate windowed) {
            return Rows.stepped(new Groupings(this, windowed.aggregate()).windowed());
        } else if (rel instanceof Explode explode) {
            return explode(explode);
        } else if (rel instanceof SplitJoin split) {
            return split(split);
        } else if (rel instanceof SetOp set) {
            return set(set);
        }
        throw new Unsupported(rel.getRelTypeName().replace("Logical", "") + " is not supported");
    }

    /** The rows as a collection, for the operator that {@code needer} names. */
    Node collection(Rows rows, String needer) {
        if (streamOnly && rows.stream) {
            throw new Unsupported(needer + " makes a table of a stream; use CREATE TABLE … AS");
        }
        return rows.inSteps();
    }

    Program program(List<String> names, List<RexNode> conditions, List<RexNode> outputs) {
        return Generator.program(rex, errors, names, conditions, outputs);
    }

    Rows compute(Rows input, List<String> names, List<RexNode> conditions, List<RexNode> outputs) {
        Program program = program(names, conditions, outputs);
        List<Integer> copied = program.copied();
        if (conditions.isEmpty() && copied.equals(ImmutableIntList.identity(input.node.width()))) {
            return input;
        }
        List<Integer> key = input.node.key();
        String text = "Select " + Printer.print(outputs, names, ", ")
                + (conditions.isEmpty() ? "" : " where " + Printer.print(conditions, names, " AND "));
        Node node = Node.of(
                new Op.Compute(program),
                List.of(input.node),
                outputs.size(),
                key == null || !copied.containsAll(key)
                        ? null
                        : key.stream().map(copied::indexOf).toList(),
                text);
        node = node.with(
                node.traits().withTimes(EventTimes.project(input.node.traits().times(), outputs)));
        return new Rows(node, input.stream, input.timed);
    }

    /** Values of one type have one form, so a cast is needed wherever two forms could meet. */
    RexNode held(RexNode value, ColumnType type) {
        ColumnType own = SqlTypes.held(value.getType());
        boolean sameForm = TypeRules.sameForm(own, type);
        return sameForm ? value : rex.makeAbstractCast(SqlTypes.toCalcite(type), value, false);
    }

    private Rows as(RelNode rel, List<RelDataType> types) {
        List<RexNode> columns = IntStream.range(0, types.size())
                .mapToObj(i -> held(rex.makeInputRef(rel, i), SqlTypes.held(types.get(i))))
                .toList();
        return compute(rows(rel), rel.getRowType().getFieldNames(), List.of(), columns);
    }

    private Rows explode(Explode explode) {
        Rows input = rows(explode.getInput());
        List<String> names = explode.getRowType().getFieldNames();
        String text = "A row for each of " + String.join(", ", Util.last(names, explode.arrays));
        Node node = Node.of(new Op.Explode(explode.arrays), List.of(input.node), names.size(), null, text);
        return new Rows(node, input.stream, input.timed);
    }

    private Rows split(SplitJoin split) {
        if (split.getInputs().size() == 1) {
            return Rows.stepped(rows(split.getInput(0)).inSteps());
        }
        List<Integer> key = rows(split.whole).node().key();
        Node parts = rows(LogicalUnion.create(split.getInputs(), true)).node();
        return Rows.stepped(Node.of(parts.op(), parts.inputs(), parts.width(), key, parts.text()));
    }

    private Rows set(SetOp set) {
        List<Rows> inputs = set.getInputs().stream()
                .map(input -> as(input, RelOptUtil.getFieldTypeList(set.getRowType())))
                .toList();
        if (set instanceof Union && set.all && inputs.stream().allMatch(Rows::stream)) {
            return new Rows(
                    union(inputs.stream().map(Rows::node).toList()),
                    true,
                    inputs.stream().allMatch(Rows::timed));
        }
        List<Node> parts =
                inputs.stream().map(input -> collection(input, set.kind.sql)).toList();
        Node result = parts.get(0);
        if (set instanceof Union) {
            result = union(parts);
        } else if (set instanceof Intersect) {
            for (Node next : parts.subList(1, parts.size())) {
                result = minus(result, minus(result, next).then(Op.Plain.POSITIVE, "Keep what is left over"));
            }
        } else {
            Node first = set.all ? result : result.then(Op.Plain.DISTINCT, "Distinct");
            result = minus(first, union(parts.subList(1, parts.size())));
            return Rows.stepped(
                    set.all
                            ? result.then(Op.Plain.POSITIVE, "Keep what is left over")
                            : result.then(Op.Plain.DISTINCT, "Distinct"));
        }
        if (!set.all) {
            return Rows.stepped(result.then(Op.Plain.DISTINCT, "Distinct"));
        }
        // Rows that cancel must not reach an expression that could fail on them.
        return Rows.stepped(set instanceof Intersect ? result.then(Op.Plain.CONSOLIDATE, "Consolidate") : result);
    }

    private static Node minus(Node rows, Node others) {
        return union(List.of(rows, others.then(Op.Plain.NEGATE, "Negate")));
    }

    private static Node union(List<Node> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : Node.of(Op.Plain.UNION, parts, parts.get(0).width(), null, "Union all");
    }
}

package dev.braid.view.sql.internal.plan.translate;

import dev.braid.common.Times;
import dev.braid.join.JoinType;
import dev.braid.view.sql.internal.code.Printer;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.model.EventTimes;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.Traits;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Translates one join: to an interval join for two streams that are bounded in time, to a lookup or a temporal join for
 * a stream and a table, or else to a view's.
 */
final class Joins {
    private final Translator translator;
    private final Join join;
    private final int leftWidth;
    private final List<String> names = new ArrayList<>();
    private final List<Equality> equalities = new ArrayList<>();
    private final List<RexNode> rest = new ArrayList<>();
    private Query.@Nullable Within within;
    private @Nullable RexCall asOf;

    /** Each side counts its own columns from zero. */
    private record Equality(RexNode left, RexNode right, boolean nullsMatch) {}

    Joins(Translator translator, Join join) {
        this.translator = translator;
        this.join = join;
        this.leftWidth = Rels.width(join.getLeft());
        join.getInputs().forEach(input -> names.addAll(input.getRowType().getFieldNames()));
        RelOptUtil.conjunctions(join.getCondition()).forEach(this::classify);
    }

    private void classify(RexNode condition) {
        if (condition instanceof RexCall written) {
            if (written.getOperator().equals(Markers.WITHIN)) {
                within = translator
                        .query
                        .withins()
                        .get(RexLiteral.intValue(written.getOperands().get(0)));
                return;
            }
            if (written.getOperator().equals(Markers.AS_OF)) {
                asOf = written;
                return;
            }
        }
        ImpliedKeys.KeyPart part = ImpliedKeys.of(join).equality(condition);
        if (part == null) {
            rest.add(condition);
        } else {
            equalities.add(new Equality(part.left(), RexUtil.shift(part.right(), -leftWidth), part.nullsMatch()));
        }
    }

    Translator.Rows translate() {
        Translator.Rows left = translator.rows(join.getLeft());
        Translator.Rows right = translator.rows(join.getRight());
        if (within != null) {
            return interval(left, right, within);
        }
        Translator.Rows lookup = left.stream() && !right.stream() ? lookup(left) : null;
        if (lookup != null) {
            return lookup;
        } else if (asOf != null) {
            throw new Unsupported(
                    asOf.getParserPosition(),
                    "FOR SYSTEM_TIME AS OF needs an inner or a left join of a stream to a table, with the stream first"
                            + " and the table's whole key after ON");
        }
        EventTimes.Bounds bounds = EventTimes.between(rest, left.node(), right.node());
        if (bounds != null && !equalities.isEmpty() && (translator.onEventTime || translator.streamOnly)) {
            return interval(
                    left, right, new Query.Within(translator.query.at(), -bounds.lower(), bounds.upper(), null));
        }
        if (translator.streamOnly && (left.stream() || right.stream())) {
            throw new Unsupported(
                    left.stream() && right.stream()
                            ? "a join of two streams needs a time bound, as in JOIN other WITHIN 10 MINUTES"
                                    + " ON …, or a BETWEEN on their event times"
                            : "a stream is joined to a table by an inner or a left join, with the stream first"
                                    + " and the table's"
                                    + " whole key after ON; for any other join use CREATE TABLE … AS");
        }
        List<Node> inputs = List.of(left.inSteps(), right.inSteps());
        return Translator.Rows.stepped(
                Node.of(keyed(), inputs, Rels.width(join), key(inputs.get(0), inputs.get(1)), text("join")));
    }

    private Translator.Rows interval(Translator.Rows left, Translator.Rows right, Query.Within bound) {
        if (!left.stream() || !right.stream()) {
            throw bound.at().refuse("WITHIN joins two streams, and one side here is a table");
        }
        if (!left.timed() || !right.timed()) {
            throw bound.at().refuse("WITHIN needs event times; give a stream on a file its TIMESTAMP column");
        }
        if (equalities.isEmpty()) {
            throw bound.at().refuse("a join of two streams needs an equality of their columns after ON");
        }
        Op.Interval op =
                new Op.Interval(keyed(), bound.before(), bound.after(), Objects.requireNonNullElse(bound.grace(), 0L));
        String text = text("interval join") + " within [" + Times.span(-bound.before()) + ", "
                + Times.span(bound.after()) + "]";
        return new Translator.Rows(
                Node.of(op, List.of(left.node(), right.node()), Rels.width(join), null, text), true, true);
    }

    /** Null unless the right side is rows of one table, found by its whole key. */
    private Translator.@Nullable Rows lookup(Translator.Rows facts) {
        RelNode right = join.getRight();
        RelNode filtered = right instanceof Project project && !project.containsOver() ? project.getInput() : right;
        RelNode bottom = filtered instanceof Filter filter ? filter.getInput() : filtered;
        boolean outer = join.getJoinType() == JoinRelType.LEFT;
        if (!(bottom instanceof TableScan scan) || (!outer && join.getJoinType() != JoinRelType.INNER)) {
            return null;
        }
        Relation table = Rels.scanned(scan, translator.catalog);
        if (table.key().isEmpty() || (table.isView() && !translator.streamOnly && !translator.onEventTime)) {
            return null;
        }
        List<RexNode> columns = filtered.equals(right)
                ? List.copyOf(translator.rex.identityProjects(right.getRowType()))
                : ((Project) right).getProjects();
        List<RexNode> key = new ArrayList<>();
        for (int column : table.key()) {
            Optional<Equality> found = equalities.stream()
                    .filter(equality -> !equality.nullsMatch
                            && RexUtil.removeCast(equality.right) instanceof RexInputRef output
                            && RexUtil.removeCast(columns.get(output.getIndex())) instanceof RexInputRef source
                            && source.getIndex() == column
                            && source.getType()
                                    .getFamily()
                                    .equals(equality.left.getType().getFamily()))
                    .findFirst();
            if (found.isEmpty()) {
                return null;
            }
            key.add(translator.held(
                    found.get().left, table.columns().get(column).type()));
        }
        List<RexNode> conditions =
                filtered instanceof Filter filter ? RelOptUtil.conjunctions(filter.getCondition()) : List.of();
        Op.Lookup op = new Op.Lookup(
                outer,
                translator.program(names, List.of(), key),
                (Op.Scan) table.scan().op(),
                translator.program(scan.getRowType().getFieldNames(), conditions, columns),
                translator.program(names, conditions(), List.of()));
        if (asOf != null) {
            requireVersions(table, facts, asOf);
        }
        Node node = Node.of(
                asOf == null ? op : new Op.Temporal(op),
                List.of(facts.node()),
                Rels.width(join),
                null,
                text((asOf == null ? "lookup in " : "temporal join to ") + table.name()));
        return new Translator.Rows(
                table.isView() ? node.with(node.traits().after(Traits.of(table))) : node, true, facts.timed());
    }

    private static void requireVersions(Relation table, Translator.Rows facts, RexCall asOf) {
        Long ahead = EventTimes.ahead(
                asOf.getOperands().get(0), facts.node().traits().times(), 0);
        if (ahead == null || ahead != 0) {
            throw new Unsupported(
                    asOf.getParserPosition(),
                    "AS OF takes the stream's event time: its ROWTIME, or its TIMESTAMP column. For the table's"
                            + " current row, leave the clause out");
        } else if (table.source() == null) {
            throw new Unsupported(
                    asOf.getParserPosition(),
                    "AS OF needs a table on a topic or a file, and the rows of " + table.name() + " have no times."
                            + " For its current row, leave the clause out");
        }
    }

    private List<RexNode> conditions() {
        return RelOptUtil.conjunctions(join.getCondition()).stream()
                .filter(condition -> !Markers.marksJoin(condition))
                .toList();
    }

    private Op.Join keyed() {
        List<RexNode> left = new ArrayList<>();
        List<RexNode> right = new ArrayList<>();
        for (Equality equality : equalities) {
            RelDataType common =
                    SqlTypes.FACTORY.leastRestrictive(List.of(equality.left.getType(), equality.right.getType()));
            if (common == null) {
                throw new Unsupported("a " + equality.left.getType() + " cannot be joined to a "
                        + equality.right.getType() + "; CAST one of them");
            }
            left.add(translator.held(equality.left, SqlTypes.held(common)));
            right.add(translator.held(equality.right, SqlTypes.held(common)));
        }
        List<Boolean> nullsMatch = equalities.stream().map(Equality::nullsMatch).toList();
        return new Op.Join(
                type(),
                new Op.Key(translator.program(names, List.of(), left), nullsMatch),
                new Op.Key(translator.program(names.subList(leftWidth, names.size()), List.of(), right), nullsMatch),
                rest.isEmpty() ? null : translator.program(names, rest, List.of()));
    }

    private JoinType type() {
        return JoinType.valueOf(join.getJoinType().name());
    }

    private @Nullable List<Integer> key(Node left, Node right) {
        if (type() == JoinType.SEMI || type() == JoinType.ANTI) {
            return left.key();
        }
        List<Integer> ofRight = right.key() == null
                ? null
                : right.key().stream().map(column -> column + leftWidth).toList();
        boolean inner = type() == JoinType.INNER;
        if (!inner && type() != JoinType.LEFT) {
            return null;
        }
        if (left.key() != null && covers(Equality::right, right.key())) {
            return left.key();
        }
        if (inner && ofRight != null && covers(Equality::left, left.key())) {
            return ofRight;
        }
        return left.key() == null || ofRight == null
                ? null
                : Stream.concat(left.key().stream(), ofRight.stream()).toList();
    }

    /** Whether the equalities fix each column of this key, in its own type. */
    private boolean covers(Function<Equality, RexNode> side, @Nullable List<Integer> key) {
        return key != null
                && key.stream()
                        .allMatch(column -> equalities.stream()
                                .anyMatch(equality -> side.apply(equality) instanceof RexInputRef ref
                                        && ref.getIndex() == column
                                        && !SqlTypeUtil.isApproximateNumeric(equality.left.getType())
                                        && !SqlTypeUtil.isApproximateNumeric(equality.right.getType())));
    }

    private String text(String kind) {
        List<RexNode> conditions = conditions();
        String type = type().name();
        return type.charAt(0) + type.substring(1).toLowerCase(Locale.ROOT) + " " + kind
                + (conditions.isEmpty() ? "" : " on " + Printer.print(conditions, names, " AND "))
                + (equalities.isEmpty() ? ", with no key, on one subtask" : "");
    }
}

package dev.braid.view.sql.internal.plan.translate;

import com.google.common.collect.Lists;
import dev.braid.view.sql.internal.plan.algebra.Explode;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import dev.braid.view.sql.internal.plan.validate.JoinColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinInfo;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/**
 * The key that a created stream takes over from what it reads: its source's, or that of its last join.
 *
 * @param rel the query, which has gained a column for each part of the key that it did not select
 * @param fields the key's columns in {@code rel}
 */
public record StreamKey(RelNode rel, List<Integer> fields) {
    /** One part of a key, as the expressions that all equal it. */
    private record Part(List<RexNode> values, String name) {}

    /** A key that is not selected is added only if {@code adds}; otherwise the stream has none. */
    public static StreamKey inherited(RelRoot root, ScriptCatalog catalog, boolean adds) {
        RelNode top = root.rel;
        RexBuilder rex = top.getCluster().getRexBuilder();
        RelNode input = top instanceof Project project ? project.getInput() : top;
        List<RexNode> outputs = new ArrayList<>(
                top instanceof Project project ? project.getProjects() : rex.identityProjects(top.getRowType()));
        List<String> names = new ArrayList<>(top.getRowType().getFieldNames());
        List<Integer> fields = new ArrayList<>();
        for (Part part : of(input, catalog)) {
            int field = part.values.stream()
                    .mapToInt(outputs::indexOf)
                    .filter(i -> i >= 0)
                    .findFirst()
                    .orElse(outputs.size());
            if (field == outputs.size()) {
                outputs.add(part.values.get(0));
                names.add(part.name);
            }
            fields.add(field);
        }
        if (outputs.size() == top.getRowType().getFieldCount()) {
            return new StreamKey(top, fields);
        }
        return adds
                ? new StreamKey(
                        LogicalProject.create(
                                input,
                                List.of(),
                                outputs,
                                SqlValidatorUtil.uniquify(names, false),
                                top.getVariablesSet()),
                        fields)
                : new StreamKey(top, List.of());
    }

    /** Empty if the rows have no key. */
    private static List<Part> of(RelNode rel, ScriptCatalog catalog) {
        RexBuilder rex = rel.getCluster().getRexBuilder();
        List<String> names = rel.getRowType().getFieldNames();
        if (rel instanceof TableScan scan) {
            Relation relation = Rels.scanned(scan, catalog);
            return relation.unselectedKey().isEmpty()
                    ? relation.key().stream()
                            .map(column -> new Part(List.of(rex.makeInputRef(rel, column)), names.get(column)))
                            .toList()
                    : List.of();
        } else if (rel instanceof Filter || rel instanceof Explode) {
            return of(rel.getInput(0), catalog);
        } else if (rel instanceof Project project) {
            List<Part> parts = of(project.getInput(), catalog).stream()
                    .map(part -> new Part(
                            IntStream.range(0, names.size())
                                    .filter(i -> part.values.contains(
                                            project.getProjects().get(i)))
                                    .<RexNode>mapToObj(i -> rex.makeInputRef(rel, i))
                                    .toList(),
                            part.name))
                    .toList();
            return parts.stream().anyMatch(part -> part.values.isEmpty()) ? List.of() : parts;
        } else if (rel instanceof Union) {
            List<Part> first = of(rel.getInput(0), catalog);
            boolean same = rel.getInputs().stream()
                    .allMatch(input -> Lists.transform(of(input, catalog), Part::values)
                            .equals(Lists.transform(first, Part::values)));
            return same ? first : List.of();
        }
        return rel instanceof Join join ? ofJoin(join, catalog) : List.of();
    }

    /** What the sides are equal in. A join on several equalities leaves its left side's key. */
    private static List<Part> ofJoin(Join join, ScriptCatalog catalog) {
        JoinInfo equal = join.analyzeCondition();
        JoinRelType type = join.getJoinType();
        List<Part> ofLeft = type.generatesNullsOnLeft() ? List.of() : of(join.getLeft(), catalog);
        if (equal.leftKeys.size() != 1) {
            return ofLeft;
        }
        RexBuilder rex = join.getCluster().getRexBuilder();
        RexNode left = rex.makeInputRef(join, equal.leftKeys.get(0));
        RexNode right = rex.makeInputRef(join, Rels.width(join.getLeft()) + equal.rightKeys.get(0));
        if (type == JoinRelType.FULL) {
            RexNode either = rex.makeCall(
                    SqlStdOperatorTable.CASE, rex.makeCall(SqlStdOperatorTable.IS_NOT_NULL, left), left, right);
            return List.of(new Part(List.of(either), JoinColumns.ROWKEY));
        }
        List<RexNode> values = new ArrayList<>();
        if (type != JoinRelType.RIGHT) {
            values.add(left);
            if (ofLeft.size() == 1 && ofLeft.get(0).values.contains(left)) {
                values.addAll(ofLeft.get(0).values);
            }
        }
        if (type != JoinRelType.LEFT) {
            values.add(right);
        }
        String name = join.getRowType().getFieldNames().get(((RexInputRef) values.get(0)).getIndex());
        return List.of(new Part(values, name.contains("$") ? JoinColumns.ROWKEY : name));
    }
}

package dev.braid.view.sql.internal.plan.algebra;

import dev.braid.view.sql.internal.code.Printer;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.Util;

/** Turns the arrays in its input's last columns into rows. The optimizer moves nothing across it. */
public final class Explode extends SingleRel {
    public final int arrays;

    private Explode(RelNode input, int arrays) {
        super(input.getCluster(), input.getCluster().traitSetOf(Convention.NONE), input);
        this.arrays = arrays;
    }

    /** Replaces each call of EXPLODE in a projection. Those of one projection advance together. */
    public static RelNode replaceCalls(RelNode root) {
        return root.accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode original) {
                RelNode rel = super.visit(original);
                return rel instanceof Project project ? split(project) : rel;
            }
        });
    }

    /** Calls that hold another are left for a further operator. */
    private static RelNode split(Project project) {
        List<RexCall> calls = new ArrayList<>();
        new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                if (isInnermost(call) && !calls.contains(call)) {
                    calls.add(call);
                }
                return super.visitCall(call);
            }
        }.apply(project.getProjects());
        if (calls.isEmpty()) {
            return project;
        }
        if (!project.getVariablesSet().isEmpty() || RexUtil.SubQueryFinder.containsSubQuery(project)) {
            throw new Unsupported("EXPLODE cannot stand beside a subquery; put it in a SELECT of its own");
        }
        RexBuilder rex = project.getCluster().getRexBuilder();
        List<Integer> used =
                RelOptUtil.InputFinder.bits(project.getProjects(), null).asList();
        List<RexNode> columns = new ArrayList<>();
        List<String> names =
                new ArrayList<>(Util.select(project.getInput().getRowType().getFieldNames(), used));
        used.forEach(column -> columns.add(rex.makeInputRef(project.getInput(), column)));
        List<String> inputNames = project.getInput().getRowType().getFieldNames();
        for (RexCall call : calls) {
            columns.add(call.getOperands().get(0));
            names.add(Printer.print(call, inputNames));
        }
        Explode explode = new Explode(
                LogicalProject.create(project.getInput(), List.of(), columns, names, Set.of()), calls.size());
        List<RexNode> outputs = new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                return calls.contains(call)
                        ? rex.makeInputRef(explode, used.size() + calls.indexOf(call))
                        : super.visitCall(call);
            }

            @Override
            public RexNode visitInputRef(RexInputRef column) {
                return rex.makeInputRef(explode, used.indexOf(column.getIndex()));
            }
        }.apply(project.getProjects());
        return split(project.copy(project.getTraitSet(), explode, outputs, project.getRowType()));
    }

    private static boolean isInnermost(RexCall call) {
        return Markers.isCall(call, Markers.EXPLODE)
                && RexUtil.findOperatorCall(Markers.EXPLODE, call.getOperands().get(0)) == null;
    }

    @Override
    protected RelDataType deriveRowType() {
        List<RelDataType> types = new ArrayList<>(RelOptUtil.getFieldTypeList(input.getRowType()));
        for (int i = types.size() - arrays; i < types.size(); i++) {
            types.set(i, SqlTypes.toCalcite(SqlTypes.held(types.get(i)).element()));
        }
        return SqlTypes.FACTORY.createStructType(types, input.getRowType().getFieldNames());
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new Explode(sole(inputs), arrays);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer).item("arrays", arrays);
    }
}

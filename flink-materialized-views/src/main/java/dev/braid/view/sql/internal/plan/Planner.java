package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.algebra.TableReads;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.optimize.Expansion;
import dev.braid.view.sql.internal.plan.optimize.Optimizer;
import dev.braid.view.sql.internal.plan.subquery.Unnester;
import dev.braid.view.sql.internal.plan.translate.NeedsAllRows;
import dev.braid.view.sql.internal.plan.translate.StreamKey;
import dev.braid.view.sql.internal.plan.translate.Translator;
import dev.braid.view.sql.internal.plan.validate.Dialect;
import dev.braid.view.sql.internal.plan.validate.DistinctOn;
import dev.braid.view.sql.internal.plan.validate.FrontEnd;
import dev.braid.view.sql.internal.plan.validate.JoinColumns;
import dev.braid.view.sql.internal.plan.validate.QuerySize;
import dev.braid.view.sql.internal.plan.validate.WindowClause;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/** Plans one query, and works out the columns and the key of its result. */
final class Planner {
    private final Script script;
    private final String name;
    private final Query query;
    private final PlanVersion version;

    Planner(Script script, String name, Query query, PlanVersion version) {
        this.script = script;
        this.name = name;
        this.query = query;
        this.version = version;
    }

    Relation derive(Statement.Derive statement) {
        Relation relation = guarded(statement);
        for (int i = 0; i < relation.columns().size(); i++) {
            String column = relation.columns().get(i).name();
            if (Column.indexOf(relation.columns(), column) != i) {
                throw query.at().refuse("two columns are named " + column + "; rename one with AS");
            }
            if (statement.stream() && column.equalsIgnoreCase(Relation.ROWTIME)) {
                throw query.at().refuse("a stream already has the hidden column ROWTIME; rename this one with AS");
            }
        }
        return relation;
    }

    /** A bare query is a stream if it can be one, and otherwise a view. */
    Relation select() {
        return guarded(null);
    }

    /** What cannot run on event time is planned over all rows, as every view of the first version was. */
    private Relation guarded(Statement.@Nullable Derive statement) {
        try {
            try {
                return plan(statement, version != PlanVersion.FIRST);
            } catch (NeedsAllRows e) {
                return plan(statement, false);
            }
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            throw new PlanFaults(script, query).refusal(e);
        }
    }

    private Relation plan(Statement.@Nullable Derive statement, boolean onEventTime) {
        FrontEnd frontEnd = new FrontEnd(script, query, version);
        SqlNode written = frontEnd.parse();
        QuerySize.check(written);
        SqlNode parsed = Dialect.apply(DistinctOn.apply(written), query, onEventTime);
        String rowKey = statement == null || statement.standard() ? null : JoinColumns.name(parsed, script, query);
        RelRoot root = frontEnd.convert(parsed);

        // The result's columns are followed by those that are only there to be sorted or partitioned by.
        List<Integer> fields = new ArrayList<>(root.fields.leftList());
        boolean streamOnly = statement != null && statement.stream();
        StreamKey key = key(root, statement, rowKey);
        key.fields().stream().filter(field -> !fields.contains(field)).forEach(fields::add);
        List<Column> columns = columns(root, key.rel(), fields);
        List<Op.Sort> order = query.partitionBy().isEmpty() ? order(root, fields, statement == null) : List.of();

        RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(root.rel.getCluster(), null);
        RelNode flat = Unnester.apply(Expansion.expand(key.rel(), version), builder, version);
        TableReads.check(flat);
        RelNode best = Optimizer.optimize(
                builder.push(flat).project(builder.fields(fields)).build(), builder, script, version);
        Translator.Rows rows = new Translator(script, name, query, streamOnly, onEventTime, builder.getRexBuilder())
                .translate(best, key.rel(), fields);

        boolean stream = statement == null ? rows.stream() && order.isEmpty() : streamOnly;
        if (!stream && (query.keyless() || !query.partitionBy().isEmpty())) {
            throw (query.keyless() ? query.at() : query.partitionBy().get(0).at())
                    .refuse("PARTITION BY sets the key of a stream; a view's key follows from its query");
        }
        if (stream && query.partitionBy().isEmpty() && written instanceof SqlOrderBy ordered) {
            requireUnsorted(ordered);
        }
        Node plan = stream ? rows.node() : rows.inSteps();
        if (onEventTime && plan.traits().mixesClocks() && mayStayOpen()) {
            throw new NeedsAllRows();
        }
        int shown = root.fields.size();
        return new Relation(
                name,
                statement == null ? query.at() : statement.name().at(),
                stream,
                statement == null ? uniquelyNamed(columns.subList(0, shown)) : columns.subList(0, shown),
                stream ? key.fields().stream().map(fields::indexOf).toList() : viewKey(plan, shown),
                stream && rows.timed(),
                null,
                new Relation.Derived(plan, order, statement == null ? With.NONE : statement.with()),
                columns.subList(shown, columns.size()));
    }

    /** A bare query with an order is a view. Nothing would sort the rows of a created stream, or of an INSERT. */
    private static void requireUnsorted(SqlOrderBy stream) {
        if (!stream.orderList.isEmpty()) {
            throw new Unsupported(
                    stream.orderList.get(0).getParserPosition(),
                    "ORDER BY cannot sort a stream, whose rows go out as they come; leave it out, or print the rows"
                            + " of a bare SELECT");
        }
    }

    private boolean mayStayOpen() {
        return query.window() == null || WindowClause.mayStayOpen(query.window());
    }

    /** A key that the query does not select is computed only for a topic, which alone could show it. */
    private StreamKey key(RelRoot root, Statement.@Nullable Derive statement, @Nullable String rowKey) {
        if (!query.partitionBy().isEmpty()) {
            return new StreamKey(
                    root.rel, root.collation.getKeys().stream().distinct().toList());
        }
        if (statement == null
                || !statement.stream()
                || query.keyless()
                || statement.with().text("KEY_FORMAT", "").equalsIgnoreCase("NONE")) {
            return new StreamKey(root.rel, List.of());
        }
        if (rowKey != null) {
            return new StreamKey(root.rel, List.of(root.fields.rightList().indexOf(rowKey)));
        }
        boolean written = statement.with().has("KAFKA_TOPIC")
                || FrontEnd.mentioned(script, query).stream().anyMatch(script::readsKafka);
        return StreamKey.inherited(root, script, written && version != PlanVersion.FIRST);
    }

    private static List<Integer> viewKey(Node plan, int shown) {
        List<Integer> key = plan.key();
        return key != null && key.stream().allMatch(column -> column < shown) ? List.copyOf(key) : List.of();
    }

    /** A column that is sorted by and not selected is added to the fields if {@code adds}, and else ends the order. */
    private static List<Op.Sort> order(RelRoot root, List<Integer> fields, boolean adds) {
        List<Op.Sort> order = new ArrayList<>();
        for (RelFieldCollation by : root.collation.getFieldCollations()) {
            if (adds && !fields.contains(by.getFieldIndex())) {
                fields.add(by.getFieldIndex());
            }
            order.add(new Op.Sort(
                    fields.indexOf(by.getFieldIndex()),
                    by.direction.isDescending(),
                    by.nullDirection == RelFieldCollation.NullDirection.FIRST));
        }
        return order.stream().takeWhile(by -> by.column() >= 0).toList();
    }

    private static List<Column> columns(RelRoot root, RelNode rel, List<Integer> fields) {
        List<Column> columns = new ArrayList<>();
        int unnamed = 0;
        for (int i = 0; i < fields.size(); i++) {
            RelDataTypeField field = rel.getRowType().getFieldList().get(fields.get(i));
            String column = i < root.fields.size() ? root.fields.right(i) : field.getName();
            boolean named = !column.startsWith("EXPR$");
            while (!named) {
                column = "KSQL_COL_" + unnamed++;
                named = root.fields.rightList().stream().noneMatch(column::equalsIgnoreCase);
            }
            ColumnType held = SqlTypes.find(field.getType());
            if (held == null) {
                throw new Unsupported("the column " + column + " would be of type " + field.getType()
                        + ", which no column can be; CAST it");
            }
            columns.add(new Column(column, held));
        }
        return List.copyOf(columns);
    }

    private static List<Column> uniquelyNamed(List<Column> columns) {
        List<String> names =
                SqlValidatorUtil.uniquify(columns.stream().map(Column::name).toList(), false);
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), columns.get(i).type()))
                .toList();
    }
}

package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RelBuilder;

/** Takes one query through Calcite to a plan, and gives every refusal its place in the script. */
final class Planner {
    private static final SqlParser.Config PARSER = SqlParser.config()
            .withParserFactory(SqlBabelParserImpl.FACTORY)
            .withConformance(SqlConformanceEnum.BABEL)
            .withUnquotedCasing(Casing.UNCHANGED)
            .withCaseSensitive(false)
            .withIdentifierMaxLength(1024);
    private static final SqlToRelConverter.Config CONVERTER = SqlToRelConverter.config()
            .withExpand(false)
            .withDecorrelationEnabled(false)
            .withTrimUnusedFields(false)
            .withRemoveSortInSubQuery(true)
            .withInSubQueryThreshold(Integer.MAX_VALUE);

    private final Script script;
    private final String name;
    private final Query query;
    private final PlanVersion version;

    /** The columns of the rows, which those that are only there to be sorted by follow. */
    private record Planned(Translator.Rows rows, List<Column> columns, List<Op.Sort> order) {}

    Planner(Script script, String name, Query query, PlanVersion version) {
        this.script = script;
        this.name = name;
        this.query = query;
        this.version = version;
    }

    Relation derive(Statement.Derive statement) {
        Planned planned = guarded(statement.stream(), false);
        for (int i = 0; i < planned.columns.size(); i++) {
            String column = planned.columns.get(i).name();
            if (Column.indexOf(planned.columns, column) != i) {
                throw query.at().refuse("two columns are named " + column + "; rename one with AS");
            }
            if (statement.stream() && column.equalsIgnoreCase(Relation.ROWTIME)) {
                throw query.at().refuse("a stream already has the hidden column ROWTIME; rename this one with AS");
            }
        }
        return relation(statement.name().at(), statement.stream(), planned, statement.with());
    }

    /** A bare query is a stream if it can be one, and otherwise a view. */
    Relation select() {
        Planned planned = guarded(false, true);
        List<String> names = SqlValidatorUtil.uniquify(
                planned.columns.stream().map(Column::name).toList(), false);
        List<Column> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), planned.columns.get(i).type()))
                .toList();
        boolean stream = planned.rows.stream() && planned.order.isEmpty();
        return relation(query.at(), stream, new Planned(planned.rows, columns, planned.order), new With(Map.of()));
    }

    private Relation relation(Position at, boolean stream, Planned planned, With with) {
        if (!stream && !query.partitionBy().isEmpty()) {
            throw query.partitionBy()
                    .get(0)
                    .at()
                    .refuse("PARTITION BY sets the key of a stream; a view's key follows from its query");
        }
        Node plan;
        try {
            plan = stream ? planned.rows.node() : planned.rows.inSteps(script);
        } catch (Unsupported e) {
            throw refusal(e);
        }
        List<Integer> key = new ArrayList<>();
        for (Token column : query.partitionBy()) {
            key.add(Column.indexOf(planned.columns, column.text()));
            if (key.contains(-1)) {
                throw column.at()
                        .refuse("PARTITION BY takes columns of the result, and " + column.text() + " is not one");
            }
        }
        if (!stream && plan.key() != null && plan.key().stream().allMatch(column -> column < planned.columns.size())) {
            key.addAll(plan.key());
        }
        return new Relation(
                name,
                at,
                stream,
                planned.columns,
                List.copyOf(key),
                stream && planned.rows.timed(),
                null,
                new Relation.Derived(plan, planned.order, with));
    }

    private Planned guarded(boolean stream, boolean sorted) {
        try {
            return plan(stream, sorted);
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
            throw refusal(e);
        }
    }

    private SqlNode parse() {
        try {
            return SqlParser.create(query.text().sql(), PARSER).parseQuery();
        } catch (SqlParseException e) {
            if (e.getCause() instanceof StackOverflowError overflow) {
                throw overflow;
            }
            SqlParserPos at = Objects.requireNonNullElse(e.getPos(), SqlParserPos.ZERO);
            String reason = String.valueOf(e.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replaceAll(" at line \\d+, column \\d+\\.?", "")
                    .replaceFirst("^Encountered \"<EOF>\"", "the query ends too soon")
                    .replaceFirst("^(Encountered|Incorrect syntax near the keyword)", "the query cannot go on with");
            throw query.locate(at.getLineNum(), at.getColumnNum()).refuse(reason, e);
        }
    }

    private SqlException refusal(Throwable fault) {
        for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlException placed) {
                return placed;
            }
            if (cause instanceof Unsupported unsupported) {
                return query.locate(
                                unsupported.at().getLineNum(), unsupported.at().getColumnNum())
                        .refuse(String.valueOf(cause.getMessage()), fault);
            }
            if (cause instanceof CalciteContextException invalid) {
                String reason = String.valueOf(
                        Objects.requireNonNullElse(invalid.getCause(), invalid).getMessage());
                return query.locate(invalid.getPosLine(), invalid.getPosColumn())
                        .refuse(withAdvice(reason), fault);
            }
        }
        return query.at()
                .refuse(
                        fault instanceof StackOverflowError
                                ? "the query is too deeply nested, or chains too many operators, joins or unions;"
                                        + " split it into views"
                                : "this query cannot be planned: "
                                        + String.valueOf(fault.getMessage())
                                                .lines()
                                                .findFirst()
                                                .orElse(""),
                        fault);
    }

    private String withAdvice(String reason) {
        String line = reason.lines().findFirst().orElse("").replaceFirst("\\.? Supported form.*", "");
        if (line.startsWith("Column 'ROWTIME'")) {
            return line + "; only streams have it, and one on a file only with a TIMESTAMP column";
        }
        if (line.startsWith("Object '")) {
            return line + "; the script has created "
                    + script.relations().stream().map(Relation::name).toList();
        }
        if (line.startsWith("Column '") && line.contains("not found")) {
            return line
                    + mentioned().stream()
                            .map(relation -> "; " + relation.name() + " has "
                                    + relation.columns().stream()
                                            .map(Column::name)
                                            .toList())
                            .collect(Collectors.joining());
        }
        return line;
    }

    private List<Relation> mentioned() {
        return script.relations().stream()
                .filter(relation -> query.mentions(relation.name()))
                .toList();
    }

    private Planned plan(boolean stream, boolean sorted) {
        SqlNode written = parse();
        QuerySize.check(written);
        SqlNode parsed = Dialect.apply(written, query);
        Refusals.beforeValidation(parsed);
        CalciteSchema schema = CalciteSchema.createRootSchema(false, false);
        mentioned().forEach(relation -> schema.add(relation.name(), new Table(relation, query)));
        CalciteCatalogReader catalog = new CalciteCatalogReader(
                schema,
                List.of(),
                SqlTypes.FACTORY,
                CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
        Validator validator = new Validator(
                script,
                catalog,
                mentioned().stream()
                        .flatMap(relation -> relation.hidden(query).stream())
                        .map(Column::name)
                        .collect(Collectors.toSet()));
        SqlNode valid = validator.validate(parsed);
        Refusals.afterValidation(valid);

        VolcanoPlanner folding = new VolcanoPlanner();
        folding.setExecutor(new ConstantFolder());
        RelOptCluster cluster = RelOptCluster.create(folding, new RexBuilder(SqlTypes.FACTORY));
        RelRoot root = new SqlToRelConverter(null, validator, catalog, cluster, Operators.CONVERTLETS, CONVERTER)
                .convertQuery(valid, false, true);
        List<Integer> fields = new ArrayList<>(root.fields.leftList());
        List<Column> columns = columns(root);
        List<Op.Sort> order = new ArrayList<>();
        for (RelFieldCollation by : root.collation.getFieldCollations()) {
            if (sorted && !fields.contains(by.getFieldIndex())) {
                fields.add(by.getFieldIndex());
            }
            order.add(new Op.Sort(
                    fields.indexOf(by.getFieldIndex()),
                    by.direction.isDescending(),
                    by.nullDirection == RelFieldCollation.NullDirection.FIRST));
        }
        RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(cluster, null);
        RelNode flat = Optimizer.unnest(Expansion.expand(root.rel), builder, version);
        QuerySize.check(flat);
        RelNode best = Optimizer.optimize(
                builder.push(flat).project(builder.fields(fields)).build(), builder, script, version);
        Translator.Rows rows =
                new Translator(script, name, query, stream, cluster.getRexBuilder()).translate(best, root.rel, fields);
        return new Planned(
                rows, columns, order.stream().takeWhile(by -> by.column() >= 0).toList());
    }

    private static List<Column> columns(RelRoot root) {
        List<Column> columns = new ArrayList<>();
        int unnamed = 0;
        for (Map.Entry<Integer, String> field : root.fields) {
            RelDataType type =
                    root.rel.getRowType().getFieldList().get(field.getKey()).getType();
            String column = field.getValue().startsWith("EXPR$") ? "KSQL_COL_" + unnamed++ : field.getValue();
            ColumnType held = SqlTypes.find(type);
            if (held == null) {
                throw new Unsupported(
                        "the column " + column + " would be of type " + type + ", which no column can be; CAST it");
            }
            columns.add(new Column(column, held));
        }
        return List.copyOf(columns);
    }

    private static final class Table extends AbstractTable {
        private final Relation relation;
        private final Query query;

        Table(Relation relation, Query query) {
            this.query = query;
            this.relation = relation;
        }

        @Override
        public RelDataType getRowType(RelDataTypeFactory factory) {
            RelDataTypeFactory.Builder row = factory.builder();
            relation.columns().forEach(column -> row.add(column.name(), SqlTypes.toCalcite(column.type())));
            relation.hidden(query).forEach(column -> row.add(column.name(), SqlTypes.toCalcite(column.type())));
            return row.build();
        }
    }
}

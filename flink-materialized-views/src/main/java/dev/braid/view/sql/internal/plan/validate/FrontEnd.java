package dev.braid.view.sql.internal.plan.validate;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.parse.DistinctOnText;
import dev.braid.view.sql.internal.parse.Query;
import dev.braid.view.sql.internal.plan.algebra.Explode;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImpl;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.jspecify.annotations.Nullable;

/** Takes a query's text through Calcite's parser and validator to relational algebra. */
public record FrontEnd(ScriptCatalog catalog, Query query, PlanVersion version) {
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

    public static List<Relation> mentioned(ScriptCatalog catalog, Query query) {
        return catalog.relations().stream()
                .filter(relation -> query.mentions(relation.name()))
                .toList();
    }

    public SqlNode parse() {
        try {
            return SqlParser.create(DistinctOnText.marked(query.text().sql()), PARSER)
                    .parseQuery();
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

    public RelRoot convert(SqlNode parsed) {
        Refusals.beforeValidation(parsed);
        List<Relation> mentioned = mentioned(catalog, query);
        CalciteSchema schema = CalciteSchema.createRootSchema(false, false);
        mentioned.forEach(relation -> schema.add(relation.name(), new Table(relation, query)));
        CalciteCatalogReader tables = new CalciteCatalogReader(
                schema,
                List.of(),
                SqlTypes.FACTORY,
                CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
        Validator validator = new Validator(
                catalog,
                tables,
                mentioned.stream()
                        .flatMap(relation -> relation.hidden(query).stream())
                        .map(Column::name)
                        .collect(Collectors.toSet()),
                version);
        SqlNode valid = validator.validate(parsed);
        Refusals.afterValidation(valid);

        VolcanoPlanner folding = new VolcanoPlanner();
        folding.setExecutor(new ConstantFolder(version));
        RelOptCluster cluster = RelOptCluster.create(folding, new RexBuilder(SqlTypes.FACTORY));

        return new SqlToRelConverter(null, validator, tables, cluster, Operators.CONVERTLETS, CONVERTER) {
            /** A subquery's EXPLODE is replaced at once, or its projection would be merged with the outer one. */
            @Override
            protected RelRoot convertQueryRecursive(SqlNode part, boolean top, @Nullable RelDataType target) {
                RelRoot converted = super.convertQueryRecursive(part, top, target);
                return top || !query.mentions("EXPLODE")
                        ? converted
                        : converted.withRel(Explode.replaceCalls(converted.rel));
            }
        }.convertQuery(valid, false, true);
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

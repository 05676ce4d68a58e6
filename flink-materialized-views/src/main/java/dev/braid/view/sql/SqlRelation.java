package dev.braid.view.sql;

import dev.braid.connect.JsonRecord;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import dev.braid.view.sql.internal.run.RowOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;

/** Describes a stream, table, view or bare query of a script. */
public final class SqlRelation {
    private final Script script;
    private final Relation relation;

    SqlRelation(Script script, Relation relation) {
        this.script = script;
        this.relation = relation;
    }

    public String name() {
        return relation.name();
    }

    public boolean isStream() {
        return relation.stream();
    }

    /** Whether a query computes it. */
    public boolean isDerived() {
        return relation.derived() != null;
    }

    /** Whether it is a SELECT that no CREATE names. */
    public boolean isBareQuery() {
        return script.queries().contains(relation.name());
    }

    /** Whether it is the query of an {@code INSERT INTO … SELECT}. */
    public boolean isInsert() {
        return script.insertionOf(relation) != null;
    }

    public boolean readsKafka() {
        return script.readsKafka(relation);
    }

    /**
     * Whether it joins tables or views, or reads a view that does. One changed row can then change many results, in
     * every step in which it changes.
     */
    public boolean joinsTables() {
        return script.joinsTables(relation);
    }

    public List<String> columnNames() {
        return relation.columns().stream().map(Column::name).toList();
    }

    /** The file or folder that it is declared on, if any. */
    public Optional<String> path() {
        return Optional.ofNullable(relation.source()).map(SourceClause::path);
    }

    /** Writes a row as an object of its columns, in order. It can be shipped in a job. */
    public MapFunction<SqlRow, JsonRecord> toJson() {
        JsonRows json = JsonRows.of(relation);
        List<Integer> all =
                IntStream.range(0, relation.columns().size()).boxed().toList();
        return row -> json.write(row, all);
    }

    /** The query's ORDER BY, if it has one, for those who print it. A view itself has no order. It is serializable. */
    public Optional<Comparator<SqlRow>> order() {
        List<Op.Sort> terms =
                relation.derived() == null ? List.of() : relation.derived().order();
        return terms.isEmpty() ? Optional.empty() : Optional.of(new RowOrder(terms));
    }
}

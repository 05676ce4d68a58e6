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

/**
 * Describes one stream, table, view or query of a script: its name, its columns and where its rows come from. Get one
 * from {@link SqlScript#relations()} or {@link SqlScript#relation}. It holds no rows; {@link SqlJob} gives those.
 */
public final class SqlRelation {
    private final Script script;
    private final Relation relation;

    SqlRelation(Script script, Relation relation) {
        this.script = script;
        this.relation = relation;
    }

    /**
     * {@return its name, spelled as in the script} A bare {@code SELECT} is named {@code query1} and so on. The query
     * of an {@code INSERT INTO t} is named {@code insert_into_t}, unless it has a {@code QUERY_ID}.
     */
    public String name() {
        return relation.name();
    }

    /**
     * {@return whether it is a stream of events, and not a table or a view, whose rows can change} Read a stream with
     * {@link SqlJob#stream}, and the others with {@link SqlJob#view}.
     */
    public boolean isStream() {
        return relation.stream();
    }

    /** {@return whether a query computes its rows} It is false for a stream or table that the script declares. */
    public boolean isDerived() {
        return relation.derived() != null;
    }

    /** {@return whether it is a {@code SELECT} that stands alone, without {@code CREATE} or {@code INSERT}} */
    public boolean isBareQuery() {
        return script.queries().contains(relation.name());
    }

    /** {@return whether it is the query of an {@code INSERT INTO … SELECT}} */
    public boolean isInsert() {
        return script.insertionOf(relation) != null;
    }

    /** {@return whether it is declared on a Kafka topic, or reads one through any number of queries} */
    public boolean readsKafka() {
        return script.readsKafka(relation);
    }

    /**
     * {@return whether it joins all the rows of two inputs, or reads a view that does} One changed row can then change
     * many results, in every step in which it changes, so larger steps save work. Lookups, temporal joins and interval
     * joins do not count.
     */
    public boolean joinsTables() {
        return script.joinsTables(relation);
    }

    /** {@return the names of its columns in order, without hidden ones such as {@code ROWTIME}} */
    public List<String> columnNames() {
        return relation.columns().stream().map(Column::name).toList();
    }

    /** {@return the file or folder in its {@code PATH}, or empty if it is not declared on one} */
    public Optional<String> path() {
        return Optional.ofNullable(relation.source()).map(SourceClause::path);
    }

    /**
     * {@return a serializable function that writes one of its rows as a JSON object, with a field for each column}
     * Decimals keep their scale, times are ISO-8601 text, and bytes are base64. Values that follow the columns, such as
     * {@code ROWTIME}, are left out.
     */
    public MapFunction<SqlRow, JsonRecord> toJson() {
        JsonRows json = JsonRows.of(relation);
        List<Integer> all =
                IntStream.range(0, relation.columns().size()).boxed().toList();
        return row -> json.write(row, all);
    }

    /**
     * {@return a serializable comparator for its query's {@code ORDER BY}, or empty if it has none} A view's rows have
     * no order, so use this to sort them where you show them.
     */
    public Optional<Comparator<SqlRow>> order() {
        List<Op.Sort> terms =
                relation.derived() == null ? List.of() : relation.derived().order();
        return terms.isEmpty() ? Optional.empty() : Optional.of(new RowOrder(terms));
    }
}

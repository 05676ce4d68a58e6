package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;

/** Makes the relation of a {@code CREATE STREAM} or {@code CREATE TABLE} that has no query. */
final class Declarations {
    private Declarations() {}

    static Relation declare(Script script, Statement.Declare written) {
        With with = SourceClause.complete(written, script.settings());
        Statement.Declare declared = script.subjects()
                .withColumns(new Statement.Declare(
                        written.name(), written.stream(), written.columns(), written.key(), with));
        Token name = declared.name();
        SourceClause source = with.properties().isEmpty() ? null : SourceClause.of(declared);
        boolean timed = declared.stream() && (source == null || source.path() == null || source.timeColumn() >= 0);
        if (timed && Column.indexOf(declared.columns(), Relation.ROWTIME) >= 0) {
            throw name.at().refuse("a stream already has the hidden column ROWTIME; give that column another name");
        }
        Relation relation = new Relation(
                name.text(), name.at(), declared.stream(), declared.columns(), declared.key(), timed, source, null);
        if (source != null && source.isPlainTopic()) {
            return relation.with(RecordLayout.withDefaultWrapping(relation, script.settings()));
        } else if (declared.columns().stream().anyMatch(Column::isHeader)) {
            throw name.at().refuse("HEADERS and HEADER columns need a KAFKA_TOPIC, in another format than DEBEZIUM");
        }
        return relation;
    }
}

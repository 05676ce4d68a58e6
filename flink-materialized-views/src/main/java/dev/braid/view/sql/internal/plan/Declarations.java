package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RegistryClause;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import java.util.List;

/** Makes the relation of a {@code CREATE STREAM} or {@code CREATE TABLE} that has no query. */
final class Declarations {
    private Declarations() {}

    static Relation declare(Script script, Statement.Declare written) {
        With with = complete(written, script.settings());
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
            return relation.with(script.settings().withDefaultWrapping(relation));
        } else if (declared.columns().stream().anyMatch(Column::isHeader)) {
            throw name.at().refuse("HEADERS and HEADER columns need a KAFKA_TOPIC, in another format than DEBEZIUM");
        }
        return relation;
    }

    /** Checks the names of a declaration's properties, and gives a topic the script's default formats. */
    private static With complete(Statement.Declare declared, ScriptSettings settings) {
        With with = RegistryClause.withUsualNames(declared.with());
        with.refuseAny(
                List.of("WINDOW_TYPE", "WINDOW_SIZE"),
                "is not supported, as ksqlDB's windowed keys are not read; compute the windows in this script");
        with.refuseAny(List.of("KEY"), "is not a property; write KEY or PRIMARY KEY after the column's type");
        with.allowOnly(declared.stream() ? "a stream" : "a table", SourceClause.PROPERTIES);
        boolean debezium = RegistryClause.format(with, false).equals("DEBEZIUM");
        if (!with.has("KAFKA_TOPIC") || with.has("PATH", "FORMAT") || debezium) {
            return with;
        }
        With keyed = settings.applyTo(with, "KEY_FORMAT", ScriptSettings.KEY_FORMAT);
        return settings.applyTo(keyed, "VALUE_FORMAT", ScriptSettings.VALUE_FORMAT);
    }
}

package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An {@code INSERT INTO … SELECT}. Its query is a stream of the script, whose rows also go to the target: to its
 * topic if it is declared, and else among the rows of its own query.
 *
 * @param places for each of the target's written columns, the query's that fills it, or -1
 */
public record Insertion(Relation query, Relation target, List<Integer> places) {

    static Insertion of(Script script, Statement.InsertQuery statement, Relation query, Relation target) {
        Position at = statement.target().at();
        if (script.withUpstream(query).anyMatch(each -> each.id().equals(target.id()))) {
            throw at.refuse("this query reads " + target.name() + ", so its rows would come round for ever; insert"
                    + " them into another stream");
        } else if (target.derived() != null
                && target.timed()
                && !query.timed()
                && !target.with().has("TIMESTAMP")) {
            throw at.refuse(target.name() + " has event times, and this query has none; give its file a TIMESTAMP");
        }
        if (target.derived() != null && script.withUpstream(query).anyMatch(Relation::isView)) {
            for (Relation view : script.relations()) {
                if (view.isView() && script.withUpstream(view).anyMatch(target::equals)) {
                    throw at.refuse("a stream that looks up a view cannot feed a view in turn, and " + view.name()
                            + " reads " + target.name());
                }
            }
        }
        List<Integer> places = places(statement, query, target);
        for (int i = 0; i < places.size(); i++) {
            Column to = target.writtenColumns().get(i);
            Column from = places.get(i) < 0 ? null : query.writtenColumns().get(places.get(i));
            if (from == null ? to.rules().required() : !TypeRules.widens(from.type(), to.type())) {
                throw at.refuse("the column " + to + " of " + target.name()
                        + (from == null ? " is NOT NULL, and gets no value" : " cannot take " + from + "; CAST it"));
            }
        }
        if (!statement.query().partitionBy().isEmpty()
                && !target.key().stream().map(places::get).toList().equals(query.key())) {
            throw at.refuse("PARTITION BY must give the key of " + target.name() + ", which is " + target.keyColumns());
        }
        return new Insertion(query, target, places);
    }

    /** The places of the columns that an INSERT lists, or of all that can be written if it lists none. */
    static List<Integer> listed(Relation target, List<Token> names) {
        List<Integer> places = new ArrayList<>();
        for (Token name : names) {
            int place = Column.indexOf(target.columns(), name.text());
            if (place < 0) {
                throw name.at()
                        .refuse(name.text() + " is not a column of " + target.name() + ", which has "
                                + target.columns().stream().map(Column::name).toList());
            } else if (places.contains(place) || target.columns().get(place).isHeader()) {
                throw name.at()
                        .refuse(name.text()
                                + (places.contains(place) ? " is listed twice" : " is a header, which is only read"));
            }
            places.add(place);
        }
        return !names.isEmpty()
                ? places
                : IntStream.range(0, target.columns().size())
                        .filter(place -> !target.columns().get(place).isHeader())
                        .boxed()
                        .toList();
    }

    /** By position, but that a key may stand anywhere if all the names agree, as it may in ksqlDB. */
    private static List<Integer> places(Statement.InsertQuery statement, Relation query, Relation target) {
        List<Integer> filled = listed(target, statement.columns());
        List<Integer> places =
                new ArrayList<>(Collections.nCopies(target.writtenColumns().size(), -1));
        List<Column> given = filled.size() == query.columns().size() ? query.columns() : query.writtenColumns();
        List<Integer> byName = filled.stream()
                .map(place -> Column.indexOf(given, target.columns().get(place).name()))
                .toList();
        boolean named = statement.columns().isEmpty() && !byName.contains(-1);
        if (given.size() != filled.size()
                || (!named && given.size() != query.columns().size())) {
            throw statement
                    .target()
                    .at()
                    .refuse(target.name() + " takes "
                            + filled.stream().map(target.columns()::get).toList() + ", and the query gives "
                            + query.columns());
        }
        int lastValue = -1;
        for (int i = 0; i < filled.size(); i++) {
            int place = named ? byName.get(i) : i;
            places.set(filled.get(i), place);
            if (!target.key().contains(filled.get(i))) {
                if (place < lastValue) {
                    throw statement
                            .target()
                            .at()
                            .refuse("the query has the columns of " + target.name() + " in another"
                                    + " order; list them after the stream's name, as they are selected");
                }
                lastValue = place;
            }
        }
        for (int i = 0;
                i < target.key().size() && target.key().size() == query.key().size();
                i++) {
            if (target.key().get(i) >= target.columns().size()) {
                places.set(target.key().get(i), query.key().get(i));
            }
        }
        return List.copyOf(places);
    }
}

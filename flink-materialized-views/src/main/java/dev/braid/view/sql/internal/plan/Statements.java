package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.Explanation;
import dev.braid.view.sql.internal.plan.model.InsertedRow;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** Adds a script's statements to it, in their order. */
final class Statements {
    private final Script script;
    private final Map<String, List<Statement.InsertValues>> values = new HashMap<>();
    private final Set<String> readOnly = new HashSet<>();
    private final Set<String> insertedInto = new HashSet<>();

    private Statements(Script script) {
        this.script = script;
    }

    static void addAll(Script script, List<Statement> statements) {
        Statements adding = new Statements(script);
        for (Statement statement : statements) {
            if (statement instanceof Statement.InsertValues insert) {
                adding.values
                        .computeIfAbsent(insert.target().upper(), name -> new ArrayList<>())
                        .add(insert);
            }
        }
        statements.forEach(adding::add);
        script.settings().requireEffect(script.relations());
    }

    private void add(Statement statement) {
        if (statement instanceof Statement.Setting setting) {
            script.settings().set(setting);
        } else if (statement instanceof Statement.Unset unset) {
            script.settings().unset(unset.name());
        } else if (statement instanceof Statement.Explain explain) {
            script.explanations().add(Explanation.of(relation(explain.subject())));
        } else if (statement instanceof Statement.Create create) {
            create(create);
        } else if (statement instanceof Statement.InsertValues insert) {
            insertValues(insert);
        } else if (statement instanceof Statement.InsertQuery insert) {
            Insertion insertion = insertion(insert);
            append(insertion.query());
            script.insertions().add(insertion);
            insertedInto.add(insertion.target().id());
        } else {
            Relation query = relation(statement);
            append(query);
            script.queries().add(query.name());
        }
    }

    private void create(Statement.Create create) {
        Relation earlier = script.find(create.name().text());
        if (earlier != null && create.ifAbsent() && create.replaces()) {
            throw create.name().at().refuse(earlier.name() + " exists; keep one of OR REPLACE and IF NOT EXISTS");
        } else if (earlier != null && create.ifAbsent()) {
            return;
        } else if (earlier != null && create.replaces()) {
            remove(earlier, create.name().at());
        }
        Relation relation = relation(create.definition());
        append(relation);
        if (create.readOnly()) {
            readOnly.add(relation.id());
        }
    }

    private void remove(Relation earlier, Position at) {
        boolean used = insertedInto.contains(earlier.id())
                || script.insertionOf(earlier) != null
                || script.queries().contains(earlier.name())
                || script.relations().stream().anyMatch(each -> inputs(each).contains(earlier));
        if (used) {
            throw at.refuse("earlier statements use " + earlier.name() + ", so it cannot be replaced here; edit its"
                    + " CREATE at " + earlier.at());
        }
        script.relations().remove(earlier);
        readOnly.remove(earlier.id());
    }

    private void append(Relation relation) {
        Relation earlier = script.find(relation.name());
        if (earlier != null) {
            throw relation.at().refuse(relation.name() + " was already created at " + earlier.at());
        }
        UnionParts.check(script, relation);
        script.settings().heldFor(relation, inputs(relation));
        script.relations().add(relation);
    }

    private List<Relation> inputs(Relation relation) {
        return relation.derived() == null
                ? List.of()
                : relation.derived().plan().reads().stream().map(script::get).toList();
    }

    private Relation relation(Statement statement) {
        if (statement instanceof Statement.Declare declared) {
            return withValues(Declarations.declare(script, declared));
        } else if (statement instanceof Statement.Derive derived) {
            return OutputClause.apply(script, derive(derived), derived.query());
        } else if (statement instanceof Statement.InsertQuery insert) {
            return insertion(insert).query();
        } else if (statement instanceof Statement.Select select) {
            String name = "query" + (script.queries().size() + 1);
            return planned((over, version) -> new Planner(over, name, select.query(), version).select());
        }
        return named(((Statement.Named) statement).name());
    }

    private Relation derive(Statement.Derive derived) {
        return planned(
                (over, version) -> new Planner(over, derived.name().text(), derived.query(), version).derive(derived));
    }

    /** The query on the plan that the savepoint holds, if it holds one. */
    private Relation planned(BiFunction<Script, PlanVersion, Relation> planner) {
        return AddedColumns.stored(script, over -> over.stored().choose(version -> planner.apply(over, version)));
    }

    private Relation named(Token name) {
        try {
            return script.get(name.text());
        } catch (IllegalArgumentException unknown) {
            throw name.at().refuse(String.valueOf(unknown.getMessage()), unknown);
        }
    }

    /** A relation has all its rows from the start, since the queries before an INSERT read them too. */
    private Relation withValues(Relation declared) {
        boolean takesValues = declared.source() == null || declared.source().isPlainTopic();
        List<InsertedRow> rows = new ArrayList<>();
        for (Statement.InsertValues insert : values.getOrDefault(declared.name().toUpperCase(Locale.ROOT), List.of())) {
            if (takesValues && insert.target().at().compareTo(declared.at()) > 0) {
                rows.addAll(InsertedValues.rows(script, insert, declared));
            }
        }
        return declared.withValues(List.copyOf(rows));
    }

    private void insertValues(Statement.InsertValues insert) {
        Relation target = target(insert.target());
        if (target.derived() != null) {
            throw insert.target()
                    .at()
                    .refuse("a query gives the rows of " + target.name()
                            + "; insert the values into a declared stream or table that it reads");
        }
        insertedInto.add(target.id());
    }

    private Insertion insertion(Statement.InsertQuery insert) {
        Relation target = target(insert.target());
        Token written = insert.target();
        if (!target.stream()) {
            throw written.at()
                    .refuse("a query can be inserted only into a stream; write CREATE TABLE … AS, with UNION"
                            + " ALL for several queries");
        } else if (target.derived() == null && target.source() == null) {
            throw written.at()
                    .refuse(target.name() + " has no topic to write to; declare it WITH one, or make it with"
                            + " CREATE STREAM … AS");
        }
        int earlier = script.insertionsInto(target).size();
        String name = insert.with()
                .text("QUERY_ID", "insert_into_" + target.name() + (earlier == 0 ? "" : "_" + (earlier + 1)));
        if (name.isBlank()) {
            throw insert.with().refuse("QUERY_ID", "QUERY_ID is empty");
        }
        Token token = new Token(written.kind(), name, written.start(), written.end(), written.at());
        Relation query = derive(new Statement.Derive(token, true, With.NONE, insert.query(), false));
        return Insertion.of(script, insert, query, target);
    }

    private Relation target(Token name) {
        Relation target = named(name);
        SourceClause source = target.source();
        if (readOnly.contains(target.id())) {
            throw name.at().refuse(target.name() + " is read-only; leave SOURCE out of its CREATE");
        } else if (script.queries().contains(target.name()) || script.insertionOf(target) != null) {
            throw name.at().refuse(target.name() + " is a query, and no stream or table that the script has created");
        } else if (source != null && !source.isPlainTopic()) {
            throw name.at()
                    .refuse(
                            source.format() == SourceClause.Format.DEBEZIUM
                                    ? "Debezium gives the rows of " + target.name() + "; insert into its database"
                                    : target.name()
                                            + " is a file, which is only read; declare it on a topic, or without WITH");
        }
        return target;
    }
}

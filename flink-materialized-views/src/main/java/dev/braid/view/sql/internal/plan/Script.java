package dev.braid.view.sql.internal.plan;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.code.RegisteredFunctions;
import dev.braid.view.sql.internal.parse.StatementParser;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A script with every name looked up and every query planned.
 *
 * @param text as it was written
 * @param relations in the script's order; each reads only earlier ones
 * @param queries the names given to the bare SELECTs among them
 * @param explanations the answer to each EXPLAIN
 * @param insertions each INSERT INTO … SELECT, whose query is among the relations
 * @param subjects its schema registry
 * @param functions those that the program has registered
 * @param stored the plans that the job's savepoint holds
 */
public record Script(
        String text,
        List<Relation> relations,
        List<String> queries,
        List<String> explanations,
        List<Insertion> insertions,
        ScriptSettings settings,
        Subjects subjects,
        RegisteredFunctions functions,
        StoredPlans stored)
        implements ScriptCatalog {
    public static Script plan(String text) {
        return plan(text, new Subjects(new Properties(), Map.of()));
    }

    public static Script plan(String text, Subjects subjects) {
        return plan(text, subjects, RegisteredFunctions.NONE, StoredPlans.NONE);
    }

    public static Script plan(String text, Subjects subjects, RegisteredFunctions functions, StoredPlans stored) {
        Script script = new Script(
                text,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ScriptSettings(subjects),
                subjects,
                functions,
                stored);
        Statements.addAll(script, StatementParser.parse(text));
        return script;
    }

    /** The same script for a job that restores state, in which each view has the plan that wrote its state. */
    public Script restoring(StoredPlans plans) {
        return plans.equals(stored) ? this : TextColumns.restoring(this, plans);
    }

    @Override
    public boolean computeErrorsGiveNull() {
        return "null".equalsIgnoreCase(settings.get(ComputeErrors.SETTING));
    }

    /** Whether any query reads it directly. */
    public boolean isRead(Relation relation) {
        return relations.stream()
                .anyMatch(each ->
                        each.derived() != null && each.derived().plan().reads().contains(relation.id()));
    }

    /** The relation, and all that it reads through any number of others, the latest first. */
    public Stream<Relation> withUpstream(Relation relation) {
        Set<String> names = new HashSet<>();
        Deque<Relation> unvisited = new ArrayDeque<>(List.of(relation));
        while (!unvisited.isEmpty()) {
            Relation next = unvisited.pop();
            if (names.add(next.id()) && next.derived() != null) {
                next.derived().plan().reads().forEach(name -> unvisited.add(get(name)));
                insertionsInto(next).forEach(insertion -> unvisited.add(insertion.query()));
            }
        }
        List<Relation> found = new ArrayList<>(relations);
        found.removeIf(each -> !names.contains(each.id()));
        Collections.reverse(found);
        return found.stream();
    }

    public List<Insertion> insertionsInto(Relation target) {
        return insertions.stream()
                .filter(insertion -> insertion.target().id().equals(target.id()))
                .toList();
    }

    /** The INSERT INTO … SELECT whose query it is, if any. */
    public @Nullable Insertion insertionOf(Relation query) {
        return insertions.stream()
                .filter(insertion -> insertion.query().id().equals(query.id()))
                .findAny()
                .orElse(null);
    }

    /** Whether the stream feeds a view in which another stream looks rows up, and so must load like a table. */
    public boolean feedsLookup(Relation stream) {
        return relations.stream()
                .flatMap(each -> each.derived() == null ? Stream.empty() : each.derived().plan().lookedUp().stream())
                .map(this::get)
                .filter(Relation::isView)
                .flatMap(this::withUpstream)
                .anyMatch(each -> each.id().equals(stream.id()));
    }

    /** Whether a declared stream feeds a view that follows the order of events, and has a join before it. */
    public boolean needsReadOrder(Relation stream) {
        return stream.stream()
                && relations.stream()
                        .filter(view ->
                                view.derived() != null && view.derived().plan().followsOrder())
                        .map(view -> withUpstream(view).toList())
                        .anyMatch(read ->
                                read.stream().anyMatch(each -> each.id().equals(stream.id()))
                                        && read.stream()
                                                .anyMatch(each -> each.derived() != null
                                                        && each.derived().plan().shufflesEvents()));
    }

    /** The longest GRACE PERIOD, in milliseconds, that is stated for a window whose rows come from this stream. */
    public long longestGrace(Relation stream) {
        long longest = 0;
        for (Relation view : relations) {
            for (Node node : view.derived() == null
                    ? Set.<Node>of()
                    : view.derived().plan().nodes()) {
                if (node.op() instanceof Op.Window window && window.clause().grace() != null && reads(node, stream)) {
                    longest = Math.max(longest, window.clause().grace());
                }
            }
        }
        return longest;
    }

    private boolean reads(Node node, Relation stream) {
        return stream.stream()
                && node.reads().stream()
                        .map(this::get)
                        .filter(Relation::stream)
                        .flatMap(this::withUpstream)
                        .anyMatch(each -> each.id().equals(stream.id()));
    }

    /** The script so far, with one relation declared otherwise. */
    Script with(Relation other) {
        List<Relation> all = relations.stream()
                .map(each -> each.id().equals(other.id()) ? other : each)
                .toList();
        return new Script(text, all, queries, explanations, insertions, settings, subjects, functions, stored);
    }

    public Optional<KafkaCluster> kafka() {
        return Optional.ofNullable(settings.get(ScriptSettings.BROKERS))
                .map(KafkaCluster::at)
                .map(subjects::complete);
    }

    public boolean readsKafka(Relation relation) {
        return withUpstream(relation).anyMatch(Relation::isOnTopic);
    }

    public boolean joinsTables(Relation relation) {
        return withUpstream(relation)
                .anyMatch(
                        each -> each.derived() != null && each.derived().plan().joins());
    }
}

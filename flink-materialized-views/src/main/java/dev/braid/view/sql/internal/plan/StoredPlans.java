package dev.braid.view.sql.internal.plan;

import dev.braid.engine.takeover.StoredOperators;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each query the plan whose state the job is about to restore. A uid digests its operator's plan, so the uids in
 * a savepoint tell which plan wrote it. Queries are planned in order, each on the plans chosen before it.
 *
 * <p>A restore that the client cannot see gets the current plans. Where those differ, the old state has no operator,
 * and Flink refuses it.
 */
public final class StoredPlans {
    /** For a job that restores nothing. */
    public static final StoredPlans NONE = new StoredPlans(Set.of());

    private static final Logger LOG = LoggerFactory.getLogger(StoredPlans.class);

    private static final Pattern OF_RELATION = Pattern.compile("sql-(.+?)-\\p{XDigit}{16}(-.*)?");

    private final StoredOperators operators;
    private final Set<String> uids;

    StoredPlans(Set<String> uids) {
        this(new StoredOperators(Set.of(), Set.of(), uids));
    }

    private StoredPlans(StoredOperators operators) {
        this.operators = operators;
        this.uids = operators.uids();
    }

    /** Those of the savepoint or checkpoint that the job is set to start from. */
    public static StoredPlans of(StreamExecutionEnvironment env) {
        String path = env.getConfiguration().get(StateRecoveryOptions.SAVEPOINT_PATH);
        if (path == null) {
            return NONE;
        }
        try {
            return new StoredPlans(StoredOperators.at(path));
        } catch (IOException e) {
            // The cluster may reach a file system that the client cannot, or have a later checkpoint of its own.
            LOG.warn("Every query gets its current plan, as {} cannot be read here: {}", path, e.toString());
            return NONE;
        }
    }

    /** Empty if the job restores nothing, or nothing that can be read here. */
    public StoredOperators operators() {
        return operators;
    }

    /** Whether the savepoint has an operator with this uid. */
    boolean holds(String uid) {
        return operators.has(uid);
    }

    Relation choose(Function<PlanVersion, Relation> planner) {
        Relation current = planner.apply(PlanVersion.CURRENT);
        if (operators.isEmpty() || (current.isView() && holds(readers(current)))) {
            return current;
        }
        Relation first;
        try {
            first = planner.apply(PlanVersion.FIRST);
        } catch (SqlException neverRan) {
            return current;
        }
        // A view that has changed may share its first operators with the stored one, so only the whole plan counts.
        boolean kept =
                first.isView() ? holds(readers(first)) : storesMore(first, current) && !storesMore(current, first);
        if (!kept) {
            return current;
        }
        LOG.info("{} keeps the plan that its savepoint holds. To get the newer plan, give it a new name", first.name());
        return first;
    }

    /** Whether it has a query's whole plan. A job that restores nothing has no other to look for. */
    boolean holdsPlan(Relation query) {
        String last = query.uid(Objects.requireNonNull(query.derived()).plan());
        return operators.isEmpty() || (query.isView() ? holds(readers(query)) : holdsNode(last));
    }

    /**
     * The uid under which a stream's topic is read. A source has only offsets, which hold whatever the columns are, so
     * it keeps the uid that it first had.
     */
    public String sourceOf(Relation stream) {
        String current = stream.uid("stream");
        Pattern earlier = Pattern.compile(Pattern.quote("sql-" + stream.id()) + "-\\p{XDigit}{16}-stream-in");
        return holds(current + "-in")
                ? current
                : uids.stream()
                        .filter(earlier.asMatchPredicate())
                        .findAny()
                        .map(uid -> uid.substring(0, uid.length() - "-in".length()))
                        .orElse(current);
    }

    /** The names of the relations that have operators here which a script no longer has, in lower case. */
    public SortedSet<String> changedIn(Script script) {
        Set<String> kept = new HashSet<>();
        for (Relation relation : script.relations()) {
            kept.addAll(uids(relation));
            kept.addAll(List.of(relation.uid(""), sourceOf(relation)));
        }
        SortedSet<String> changed = new TreeSet<>();
        for (String uid : uids) {
            Matcher part = OF_RELATION.matcher(uid);
            if (part.matches() && kept.stream().noneMatch(uid::startsWith)) {
                changed.add(part.group(1));
            }
        }
        return changed;
    }

    /** The one operator that every view in a job has, even a view without state. */
    private static String readers(Relation view) {
        return view.uid("readers");
    }

    /** Whether the savepoint has an operator of one plan that the other lacks. */
    private boolean storesMore(Relation plan, Relation other) {
        Set<String> own = uids(plan);
        own.removeAll(uids(other));
        return own.stream().anyMatch(this::holdsNode);
    }

    /** A node may be several operators, whose uids begin with its own. */
    private boolean holdsNode(String uid) {
        return holds(uid) || uids.stream().anyMatch(stored -> stored.startsWith(uid));
    }

    private static Set<String> uids(Relation relation) {
        Set<String> uids = new HashSet<>();
        if (relation.derived() != null) {
            collect(relation, relation.derived().plan(), uids);
        }
        return uids;
    }

    private static void collect(Relation relation, Node node, Set<String> uids) {
        if (uids.add(relation.uid(node))) {
            node.inputs().forEach(input -> collect(relation, input, uids));
        }
    }
}

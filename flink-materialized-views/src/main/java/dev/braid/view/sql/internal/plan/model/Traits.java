package dev.braid.view.sql.internal.plan.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What is known of a node's rows, through the views and streams that it reads. None of it is part of its id.
 *
 * @param grows whether it is a collection that can gain rows for as long as events come, or a lookup in one
 * @param clock the step clock that its rows are on, or can enter. A stream that has looked up a view cannot enter that
 *     view's clock, which would be a cycle, so it enters the next
 * @param leastClock the first clock of any table or view that it reads in steps
 * @param times the columns that are a stream's event time, each with the milliseconds that it is ahead of that
 */
public record Traits(boolean grows, int clock, int leastClock, Map<Integer, Long> times) {
    private static final int NO_CLOCK = Integer.MAX_VALUE;

    static Traits of(Op op, List<Node> inputs) {
        boolean grows = !(op instanceof Op.Lookup) && inputs.stream().anyMatch(input -> input.traits().grows);
        if (op == Op.Plain.ENTER || op == Op.Plain.ARRIVE) {
            grows = true;
        } else if (op instanceof Op.Aggregate aggregate) {
            grows &= !aggregate.groups().isEmpty();
        } else if (op instanceof Op.Top top) {
            grows &= !top.groups().isEmpty() || top.limit() == Long.MAX_VALUE;
        } else if (op instanceof Op.Window window) {
            grows = window.clause().retention() == null;
        }
        Map<Integer, Long> times = new HashMap<>();
        if (op == Op.Plain.UNION || op instanceof Op.Lookup || op instanceof Op.Temporal || op instanceof Op.Explode) {
            times.putAll(inputs.get(0).traits().times);
            inputs.forEach(
                    input -> times.entrySet().retainAll(input.traits().times.entrySet()));
        }
        return new Traits(
                grows,
                inputs.stream().mapToInt(input -> input.traits().clock).max().orElse(0),
                inputs.stream()
                        .mapToInt(input -> input.traits().leastClock)
                        .min()
                        .orElse(NO_CLOCK),
                times);
    }

    /** Of a relation as a query reads it. */
    public static Traits of(Relation relation) {
        Traits plan = relation.derived() == null
                ? new Traits(false, 0, 0, Map.of())
                : relation.derived().plan().traits();
        return relation.stream()
                ? new Traits(false, plan.clock, NO_CLOCK, EventTimes.of(relation))
                : new Traits(plan.grows, plan.clock, plan.clock, Map.of());
    }

    /** Whether it would combine the steps of two clocks, which no view can. */
    public boolean mixesClocks() {
        return leastClock < clock;
    }

    public Traits withTimes(Map<Integer, Long> columns) {
        return new Traits(grows, clock, leastClock, columns);
    }

    /** For a stream that looks rows up in a view with these traits. */
    public Traits after(Traits view) {
        return new Traits(view.grows, Math.max(clock, view.clock + 1), leastClock, times);
    }
}

package dev.braid.join.internal;

import dev.braid.join.JoinType;

import dev.braid.join.JoinPredicate;
import dev.braid.join.Joiner;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What the builder of any join of two streams hands to its logic. */
public record StreamJoinPlan<L, R, O>(
        JoinSide<L> left,
        JoinSide<R> right,
        JoinType type,
        @Nullable JoinPredicate<L, R> predicate,
        Joiner<L, R, O> joiner,
        HeldSide.Rules rules)
        implements Serializable {}

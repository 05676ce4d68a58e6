package dev.braid.join.internal.functions;

import dev.braid.join.JoinPredicate;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the builder of a temporal or a lookup join hands to its function. */
public record EnrichmentPlan<F, V, O>(
        Joining.Factory<F, V, O> joining,
        @Nullable JoinPredicate<F, V> condition,
        boolean emitsMisses,
        Duration rememberDeletes)
        implements Serializable {}

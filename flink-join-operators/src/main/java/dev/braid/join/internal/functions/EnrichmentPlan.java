package dev.braid.join.internal.functions;

import java.io.Serializable;
import java.time.Duration;

/** What the builder of a temporal or a lookup join hands to its function. */
public record EnrichmentPlan<F, V, O>(Joining.Factory<F, V, O> joining, boolean emitsMisses, Duration rememberDeletes)
        implements Serializable {}

package dev.braid.flinksql.internal.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;

/** Finds the steps whose rows serve as nothing but the versions of temporal joins. */
final class VersionFeeds {
    /** The steps that hold no state and keep a row's time. */
    private static final StepDescriptions PASSES_ON =
            new StepDescriptions("(?:Calc|DropUpdateBefore|MiniBatchAssigner)\\b");

    private final Map<Integer, List<Transformation<?>>> readers = new HashMap<>();
    private final Set<Integer> temporalJoins;

    /** @param temporalJoins the ids of those that count */
    VersionFeeds(Iterable<Transformation<?>> steps, Set<Integer> temporalJoins) {
        this.temporalJoins = temporalJoins;
        for (Transformation<?> step : steps) {
            for (Transformation<?> input : step.getInputs()) {
                readers.computeIfAbsent(input.getId(), id -> new ArrayList<>()).add(step);
            }
        }
    }

    boolean has(Transformation<?> step) {
        List<Transformation<?>> ofStep = readers.get(step.getId());
        return ofStep != null && ofStep.stream().allMatch(reader -> takesVersions(reader, step));
    }

    private boolean takesVersions(Transformation<?> reader, Transformation<?> input) {
        if (temporalJoins.contains(reader.getId())) {
            return reader.getInputs().get(0).getId() != input.getId();
        }
        return (reader instanceof PartitionTransformation<?>
                        || PASSES_ON.nodeOf(reader.getDescription()).isPresent())
                && has(reader);
    }
}

package dev.braid.examples.command.run;

import dev.braid.connect.file.internal.Location;
import dev.braid.examples.command.run.Destination.Start;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags for where results go and how the job runs, and the running of it. */
public final class RunOptions {
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);
    private static final Duration ENDLESS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

    /** Fixed, since a checkpoint can be spread over no more subtasks than the first run allowed. */
    private static final int MAX_PARALLELISM = 128;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write results to this folder, or to kafka://HOST:PORT/TOPIC, exactly once.")
    private @Nullable String out;

    @Option(
            names = "--checkpoints",
            paramLabel = "DIR",
            description = "Keep checkpoints here. The same command, run again, resumes from them.")
    private @Nullable String checkpoints;

    @Option(names = "--checkpoint-every", paramLabel = "SPAN", description = "Default: 10s.")
    private @Nullable Duration every;

    @Option(names = "--parallelism", paramLabel = "N", description = "Default: 1, or what the cluster sets.")
    private @Nullable Integer parallelism;

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    public KafkaOptions kafka() {
        return kafka;
    }

    /** Whether a later run may go on from this one. */
    public boolean resumes() {
        return checkpoints != null;
    }

    /** Throws an IllegalArgumentException for flags that are wrong or do not go together. */
    public void validate() {
        if (out != null && KafkaAddresses.names(out)) {
            KafkaAddresses.topic(out);
        }
        if (parallelism != null && (parallelism < 1 || parallelism > MAX_PARALLELISM)) {
            throw new IllegalArgumentException("--parallelism must be from 1 to " + MAX_PARALLELISM);
        }
        if (every != null && checkpoints == null) {
            throw new IllegalArgumentException("--checkpoint-every needs --checkpoints");
        }
        if (every != null && every.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new IllegalArgumentException("--checkpoint-every must be 10ms or more");
        }
    }

    /** The paths that the run writes to, by flag. */
    public Map<String, String> written() {
        Map<String, String> paths = new LinkedHashMap<>();
        if (out != null) {
            paths.put("--out", out);
        }
        if (checkpoints != null) {
            paths.put("--checkpoints", checkpoints);
        }
        return paths;
    }

    /** Call before the job is built. */
    public void configure(Flink flink, boolean endless) {
        if (checkpoints != null) {
            flink.env()
                    .enableCheckpointing(
                            Objects.requireNonNullElse(every, DEFAULT_INTERVAL).toMillis());
        } else if (endless) {
            // Checkpoints are what commits results and flushes reports.
            flink.checkpointForThisRunOnly(ENDLESS_INTERVAL);
        }
        flink.env().setMaxParallelism(MAX_PARALLELISM);
        if (parallelism != null) {
            flink.env().setParallelism(parallelism);
        }
    }

    /**
     * Runs the job that gives these results, and returns its accumulators: none if an earlier run had finished it, or
     * if it was left running on a cluster.
     */
    public Optional<Map<String, Object>> run(Flink flink, Console console, Plan plan) throws Exception {
        Destination destination = Destination.of(out, kafka.addresses(), plan, console);
        if (checkpoints == null) {
            destination.check(flink, Start.ONE_OFF);
            Optional<Map<String, Object>> counters = run(flink, plan, destination);
            if (counters.isPresent()) {
                destination.finish();
            }
            return counters;
        }
        Map<String, String> all = new LinkedHashMap<>(plan.settings());
        all.put("--bounded", kafka.pacing().bounded() ? "given" : "");
        all.values().removeIf(String::isEmpty);
        if (out != null) {
            all.put(
                    "--out",
                    KafkaAddresses.names(out) ? out : Location.resolve(out).toString());
        }
        try (Checkpoints kept = new Checkpoints(checkpoints)) {
            Start start = kept.open(all);
            if (start == Start.RESUMED) {
                console.say("Resuming from %s; the counts will be of this run alone", kept.origin());
            }
            destination.check(flink, start);
            if (start == Start.FINISHED) {
                destination.finish();
                console.say("Nothing to do: the run in %s has already finished", checkpoints);
                return Optional.empty();
            }
            kept.attach(flink, Objects.requireNonNullElse(every, DEFAULT_INTERVAL), plan.results());
            try {
                Optional<Map<String, Object>> counters = run(flink, plan, destination);
                if (counters.isPresent()) {
                    if (kept.finish()) {
                        destination.finish();
                    } else {
                        console.say("Stopped with a savepoint; keep it, and the same command goes on from there");
                    }
                }
                return counters;
            } catch (ExecutionException e) {
                if (start == Start.RESUMED) {
                    throw new Failure("the run resumed from " + kept.origin() + " failed: " + Failure.sentence(e), e);
                }
                throw e;
            }
        }
    }

    private static Optional<Map<String, Object>> run(Flink flink, Plan plan, Destination destination) throws Exception {
        destination.attach(plan.results());
        Map<String, Object> counters = flink.run(plan.name(), destination::receive);
        return flink.isAttached() ? Optional.of(counters) : Optional.empty();
    }
}

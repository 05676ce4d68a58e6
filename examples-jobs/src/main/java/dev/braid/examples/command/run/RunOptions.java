package dev.braid.examples.command.run;

import dev.braid.connect.file.internal.Location;
import dev.braid.examples.command.run.Destination.Start;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags for where results go and how the job runs, and the running of it. */
public final class RunOptions {
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

    /** Fixed, since a checkpoint can be spread over no more subtasks than the first run allowed. */
    private static final int MAX_PARALLELISM = 128;

    @Option(names = "--out", paramLabel = "DIR", description = "Write results here, exactly once, instead of printing.")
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

    public void validate(CommandLine command) {
        if (parallelism != null && (parallelism < 1 || parallelism > MAX_PARALLELISM)) {
            throw new ParameterException(command, "--parallelism must be from 1 to " + MAX_PARALLELISM);
        }
        if (every != null && checkpoints == null) {
            throw new ParameterException(command, "--checkpoint-every needs --checkpoints");
        }
        if (every != null && every.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new ParameterException(command, "--checkpoint-every must be 10ms or more");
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
    public void configure(Flink flink) {
        flink.env().setMaxParallelism(MAX_PARALLELISM);
        if (parallelism != null) {
            flink.env().setParallelism(parallelism);
        }
    }

    /**
     * Runs the job that gives these lines, and returns its accumulators: none if an earlier run had finished it, or if
     * it was left running on a cluster.
     *
     * @param settings all that decides the results; a run resumes only from checkpoints taken with the same
     */
    public Optional<Map<String, Object>> run(
            Flink flink, Console console, String name, DataStream<String> lines, Map<String, String> settings)
            throws Exception {
        Destination destination = Destination.of(out, console);
        if (checkpoints == null) {
            destination.check(flink, Start.ONE_OFF);
            return run(flink, name, lines, destination);
        }
        Map<String, String> all = new LinkedHashMap<>(settings);
        if (out != null) {
            all.put("--out", Location.resolve(out).toString());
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
            DataStream<String> marked = kept.attach(flink, Objects.requireNonNullElse(every, DEFAULT_INTERVAL), lines);
            try {
                Optional<Map<String, Object>> counters = run(flink, name, marked, destination);
                if (counters.isPresent()) {
                    kept.finish();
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

    private static Optional<Map<String, Object>> run(
            Flink flink, String name, DataStream<String> lines, Destination destination) throws Exception {
        destination.attach(lines);
        Map<String, Object> counters = flink.run(name, destination::receive);
        if (!flink.isAttached()) {
            return Optional.empty();
        }
        destination.finish();
        return Optional.of(counters);
    }
}

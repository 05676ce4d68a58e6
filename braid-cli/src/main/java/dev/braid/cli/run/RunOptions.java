package dev.braid.cli.run;

import dev.braid.cli.run.Destination.Start;
import dev.braid.common.Wording;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.ttl.BraidOptions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags for where results go and how the job runs. */
public final class RunOptions {
    private static final String SCHEMA_OF = "the schema of ";
    private static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(10);
    private static final Duration ENDLESS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

    /** Fixed, since a checkpoint can be spread over no more subtasks than the first run allowed. */
    private static final int MAX_PARALLELISM = 128;

    @Mixin
    private ReportOptions reports = new ReportOptions();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Write results to this folder, or to kafka://HOST:PORT/TOPIC, exactly once.")
    private @Nullable String out;

    @Option(
            names = "--out-schema",
            paramLabel = "FILE",
            description = "Write the topic of --out with this .avsc, .proto or .json schema, or with its subject's"
                    + " newest if FILE is 'latest'.")
    private @Nullable String outSchema;

    @Option(
            names = "--checkpoints",
            paramLabel = "DIR",
            description = "Keep checkpoints here. The same command, run again, resumes from them.")
    private @Nullable String checkpoints;

    @Option(names = "--checkpoint-every", paramLabel = "SPAN", description = "Default: 10s.")
    private @Nullable Duration every;

    @Option(names = "--parallelism", paramLabel = "N", description = "Default: 1, or what the cluster sets.")
    private @Nullable Integer parallelism;

    @Option(
            names = "--reopen-time-at",
            paramLabel = "INSTANT",
            description = "On resuming, take rows from this time on again, though the checkpoint says that it has"
                    + " closed. Such as 2026-03-01T09:00:00Z.")
    private @Nullable Instant reopenAt;

    @Mixin
    private KafkaOptions kafka = new KafkaOptions();

    private Map<String, Integer> schemaIds = Map.of();

    public KafkaOptions kafka() {
        return kafka;
    }

    public ReportOptions reports() {
        return reports;
    }

    /** Whether an earlier run has left a checkpoint to go on from. */
    public boolean hasCheckpoint() throws IOException {
        return checkpoints != null && new CheckpointFolder(checkpoints).latest() != null;
    }

    /** Whether an earlier run has done all the work. */
    public boolean hasFinished() throws IOException {
        return checkpoints != null && new CheckpointFolder(checkpoints).isFinished();
    }

    /** Whether there is a checkpoint to go on from, and the run that took it stored nothing for this flag. */
    public boolean resumesOneWithout(String flag) throws IOException {
        return checkpoints != null && new StoredSettings(new CheckpointFolder(checkpoints)).resumesWithout(flag);
    }

    /** Returns, by subject, the ids of the schemas from which the resumed run took its columns. */
    public Map<String, Integer> storedSchemaIds() throws IOException {
        Map<String, Integer> ids = new TreeMap<>();
        if (checkpoints != null) {
            new StoredSettings(new CheckpointFolder(checkpoints)).binding().forEach((name, value) -> {
                if (name.startsWith(SCHEMA_OF)) {
                    ids.put(name.substring(SCHEMA_OF.length()), Integer.valueOf(value));
                }
            });
        }
        return ids;
    }

    /** Stores schemas' ids with the checkpoints, so that a later run has the same columns whatever subjects gain. */
    public void storeSchemaIds(Map<String, Integer> ids) {
        schemaIds = ids;
    }

    /** Whether a later run may go on from this one. */
    public boolean resumes() {
        return checkpoints != null;
    }

    /**
     * Both maps are from flag to path, and hold what the run reads and writes besides the paths of these flags.
     *
     * @throws IllegalArgumentException for flags that are wrong or do not go together
     */
    public void validate(Map<String, String> read, Map<String, String> written) throws IOException {
        reports.validate();
        if (out != null && KafkaAddresses.names(out)) {
            KafkaAddresses.topic(out);
        }
        if (outSchema != null
                && (out == null
                        || !KafkaAddresses.names(out)
                        || !kafka.addresses().hasRegistry())) {
            throw new IllegalArgumentException(
                    "--out-schema needs --out kafka://HOST:PORT/TOPIC and --schema-registry");
        }
        if (parallelism != null && (parallelism < 1 || parallelism > MAX_PARALLELISM)) {
            throw new IllegalArgumentException("--parallelism must be from 1 to " + MAX_PARALLELISM);
        }
        if (every != null && checkpoints == null) {
            throw new IllegalArgumentException("--checkpoint-every needs --checkpoints");
        }
        if (reopenAt != null && checkpoints == null) {
            throw new IllegalArgumentException("--reopen-time-at applies to a resumed run, so it needs --checkpoints");
        }
        if (every != null && every.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new IllegalArgumentException("--checkpoint-every must be 10ms or more");
        }
        PathClashes.refuse(union(read, kafka.addresses().read()), union(union(folders(), reports.written()), written));
    }

    private static Map<String, String> union(Map<String, String> first, Map<String, String> second) {
        Map<String, String> both = new LinkedHashMap<>(first);
        both.putAll(second);
        return both;
    }

    private Map<String, String> folders() {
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
    public void configure(Flink flink, Wording wording, boolean endless) {
        wording.useIn(flink.env());
        folders().forEach((flag, path) -> flink.writesTo(flag + " " + path, path));
        if (checkpoints != null) {
            new Checkpoints(checkpoints).announce(flink);
            flink.env()
                    .enableCheckpointing(
                            Objects.requireNonNullElse(every, DEFAULT_INTERVAL).toMillis());
        } else if (endless) {
            // Checkpoints are what commits results and flushes reports.
            flink.checkpointForThisRunOnly(ENDLESS_INTERVAL);
        }
        if (reopenAt != null) {
            flink.env().configure(new Configuration().set(BraidOptions.REOPEN_TIME_AT, reopenAt.toString()));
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
    public Optional<Map<String, Object>> run(Flink flink, Console console, PlannedJob plan) throws Exception {
        try (Checkpoints kept = checkpoints == null ? null : new Checkpoints(checkpoints);
                Destination destination = Destination.of(out, outSchema, kafka.addresses(), plan, console)) {
            PlanRunner runner = new PlanRunner(flink, console, plan, destination);
            if (kept == null) {
                return runner.runOnce();
            }
            Start start = kept.open(fixedSettings(plan), addableSettings(flink));
            return runner.runResumably(
                    kept, String.valueOf(checkpoints), start, Objects.requireNonNullElse(every, DEFAULT_INTERVAL));
        }
    }

    private Map<String, String> fixedSettings(PlannedJob plan) {
        Map<String, String> settings = new LinkedHashMap<>(plan.settings());
        settings.put("--bounded", kafka.timeSettings().bounded() ? "given" : "");
        settings.put(
                "--out",
                out == null || KafkaAddresses.names(out)
                        ? Objects.toString(out, "")
                        : FileInput.resolve(out).toString());
        return settings;
    }

    /** A stopped run may gain a file for its reports, and an endless script a table. */
    private Map<String, String> addableSettings(Flink flink) {
        Map<String, String> settings = new TreeMap<>(reports.settings());
        schemaIds.forEach((subject, id) -> settings.put(SCHEMA_OF + subject, id.toString()));
        FileRows.checksums(flink.env()).forEach((path, sum) -> settings.put("the checksum of " + path, sum));
        return settings;
    }
}

package dev.braid.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Counted;
import dev.braid.cli.run.Failure;
import dev.braid.cli.run.Flink;
import dev.braid.cli.run.PlannedJob;
import dev.braid.cli.run.Reports;
import dev.braid.cli.run.Result;
import dev.braid.cli.run.RunOptions;
import dev.braid.cli.serve.ServerOptions;
import dev.braid.common.Wording;
import dev.braid.connect.file.FileRows.Counts;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.server.ViewServer;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a {@link SqlScript}. */
@Command(
        name = "sql",
        description = "Run a script of ksqlDB's DDL and standard queries, one whole transaction at a time.",
        footer = {
            "",
            "Examples:",
            "  braid sql shop.sql --view spend",
            "  braid sql pageviews.sql --kafka localhost:9092 --serve 8088"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class SqlCommand implements Callable<Integer> {
    private static final String LATE = "late";
    private static final String REJECTED = "rejected";
    private static final long LONGEST_SCRIPT = 16 << 20;

    /** The one statement that a stopped run of finite input may gain. */
    private static final Pattern REMEDY =
            Pattern.compile("(?i)SET\\s*'compute\\.errors'\\s*=\\s*'null'\\s*;[ \\t]*\\R?");

    private final Console console;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "SCRIPT", description = "A file of statements, in UTF-8.")
    private Path file;

    @Option(
            names = "--view",
            paramLabel = "NAME",
            description =
                    "Print this view's final rows, or this stream's, and write no topic. Default: the bare SELECTs.")
    private @Nullable String view;

    @Option(names = "--changes", description = "Print each step's changes instead. An endless view always does.")
    private boolean changes;

    @Option(names = "--step-size", paramLabel = "N", description = "The most transactions in a step. Default: 10000.")
    private @Nullable Long stepSize;

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Where the script's topics are.")
    private @Nullable KafkaCluster kafka;

    @Option(names = "--serve", paramLabel = "PORT", description = "Answer pull and push queries, until Ctrl-C.")
    private @Nullable Integer port;

    @Option(
            names = "--drop-old-state",
            description = "On resuming, drop the state of what the script has changed or no longer has.")
    private boolean dropOldState;

    /** What the script has changed since the checkpoint that it resumes. */
    private Set<String> changed = Set.of();

    @Mixin
    private ServerOptions serverOptions;

    @Mixin
    private RunOptions runOptions;

    public SqlCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        try {
            String text = read();
            SqlScript script =
                    SqlScript.parse(text, runOptions.kafka().addresses().properties(), runOptions.storedSchemaIds());
            runOptions.storeSchemaIds(script.schemaIds());
            List<SqlRelation> printed = validate(script);
            boolean onlyExplains = !script.explanations().isEmpty() && printed.isEmpty() && port == null;
            for (String explanation : script.explanations()) {
                if (onlyExplains) {
                    console.print(explanation);
                } else {
                    explanation.lines().forEach(line -> console.say("%s", line));
                }
            }
            if (!onlyExplains) {
                run(script, text, printed);
            }
            return 0;
        } catch (SqlException wrong) {
            throw new Failure(file + ", " + wrong.getMessage(), wrong);
        } catch (Exception failed) {
            if (!Failure.sentence(failed).contains("Cannot map checkpoint/savepoint state")) {
                throw failed;
            }
            throw new Failure(
                    "the checkpoint has state of " + (changed.isEmpty() ? "something" : String.join(", ", changed))
                            + ", which " + file + " has changed or no longer has; put that back, or give"
                            + " --drop-old-state to go on without it. A changed view of a stream then loses"
                            + " the events so far",
                    failed);
        }
    }

    private String read() throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes((int) LONGEST_SCRIPT + 1);
            if (bytes.length > LONGEST_SCRIPT) {
                throw new Failure(file + " is over 16 MiB, which is too long for a script");
            }
            boolean utf16 = bytes.length > 1 && (bytes[0] & bytes[1] & 0xFE) == 0xFE;
            String text = (utf16 ? StandardCharsets.UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (NoSuchFileException e) {
            throw new Failure("the script " + file + " does not exist", e);
        } catch (CharacterCodingException e) {
            throw new Failure(file + " is not text in UTF-8; save it so", e);
        }
    }

    /** Returns what the flags and the script ask to have printed. */
    private List<SqlRelation> validate(SqlScript script) throws IOException {
        try {
            Map<String, String> read = new LinkedHashMap<>(Map.of("the script", file.toString()));
            script.relations().forEach(each -> each.path().ifPresent(path -> read.put(each.name(), path)));
            read.putAll(serverOptions.read());
            runOptions.validate(read, serverOptions.written());
            if (stepSize != null && stepSize < 1) {
                throw new IllegalArgumentException("--step-size must be 1 or more");
            }
            if (dropOldState && !runOptions.resumes()) {
                throw new IllegalArgumentException(
                        "--drop-old-state applies to a resumed run, so it needs --checkpoints");
            }
            if (port != null && Flink.isCluster()) {
                throw new IllegalArgumentException(
                        "--serve needs the job in this process; on a cluster, write the views to topics and run"
                                + " braid serve");
            }
            return view != null
                    ? List.of(script.relation(view))
                    : script.relations().stream()
                            .filter(SqlRelation::isBareQuery)
                            .toList();
        } catch (IllegalArgumentException mistake) {
            throw new ParameterException(spec.commandLine(), mistake.getMessage(), mistake);
        }
    }

    private void run(SqlScript script, String text, List<SqlRelation> asked) throws Exception {
        List<SqlRelation> created = script.relations().stream()
                .filter(each -> !each.isBareQuery() && !each.isInsert())
                .toList();
        List<SqlRelation> derived = script.relations().stream()
                .filter(each -> each.isDerived() && !each.isBareQuery())
                .toList();
        if (asked.isEmpty() && (port == null ? derived : created).isEmpty()) {
            insertOnly(script);
            return;
        }
        boolean readsKafka = Stream.of(asked, view == null ? derived : asked, port == null ? asked : created)
                .flatMap(List::stream)
                .anyMatch(SqlRelation::readsKafka);
        boolean endless = readsKafka && !runOptions.kafka().timeSettings().bounded();
        try (ViewServer server = port == null ? null : serverOptions.start(port)) {
            boolean finished = runOptions.hasFinished();
            if (server != null
                    && endless
                    && runOptions.hasCheckpoint()
                    && !endsEarly(created).isEmpty()) {
                refill(server, script, endsEarly(created));
            }
            try (Flink flink = new Flink(console)) {
                runOptions.configure(flink, Wording.SQL_COMMAND, endless);
                if (dropOldState) {
                    flink.env()
                            .configure(new Configuration()
                                    .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
                }
                SqlJob job = configure(script.in(flink.env()), script);
                changed = job.changed();
                if (dropOldState && !changed.isEmpty()) {
                    console.say("Dropping the old state of %s", String.join(", ", changed));
                }
                Map<String, String> topics = view == null ? job.writeTopics() : Map.of();
                topics.forEach((name, topic) -> console.say("Writing %s to the topic %s", name, topic));
                if (server != null && !finished) {
                    serve(server, job, created);
                }
                List<SqlRelation> others = script.relations().stream()
                        .filter(each -> (server != null && !each.isBareQuery() && !each.isInsert())
                                || topics.containsKey(each.name()))
                        .toList();
                List<SqlRelation> printed = asked.isEmpty() && others.isEmpty() ? lastCreated(derived) : asked;
                if (stepSize == null && !changes && others.isEmpty() && gainsFromOneStep(printed)) {
                    job.stepSize(Long.MAX_VALUE);
                }
                DataStream<Result> results =
                        new SqlLines(job, changes || endless, printed.size() > 1).of(printed, others);
                sayInserted(job);
                // An endless job's script may gain views from one run to the next, so its path tells it from others.
                PlannedJob plan = new PlannedJob(
                        "braid sql " + file.toAbsolutePath().normalize(),
                        results,
                        printed.isEmpty() ? PlannedJob.Output.NONE : PlannedJob.Output.EVENTS,
                        reports(job, flink),
                        settings(endless ? "" : checksum(text)));
                runOptions.run(flink, console, plan).ifPresent(this::warnOfRowsSetAside);
            }
            if (server != null) {
                if (!server.isReady()) {
                    refill(server, script, created);
                }
                console.say("The input has ended; serving until Ctrl-C");
                server.awaitClose();
            }
        }
    }

    private static List<SqlRelation> lastCreated(List<SqlRelation> derived) {
        return derived.stream().filter(each -> !each.isInsert()).reduce((earlier, later) -> later).stream()
                .toList();
    }

    /** A script without a query needs no job to create its topics and fill them. */
    private void insertOnly(SqlScript script) {
        SqlJob job = configure(script.in(new StreamExecutionEnvironment()), script);
        job.writeTopics();
        sayInserted(job);
        if (job.inserted().isEmpty()) {
            console.say("%s is valid, and has no query to run", file);
        }
    }

    private void sayInserted(SqlJob job) {
        job.inserted().forEach((name, rows) -> {
            if (rows == 0) {
                console.say("An earlier run has inserted the rows of %s", name);
            } else {
                console.say("Inserted %d %s into %s", rows, rows == 1 ? "row" : "rows", name);
            }
        });
    }

    /**
     * Of files only the final rows are printed, and a join would compute those of a busy key again in every step. Other
     * views are cheaper in small steps, which do not hold the whole input.
     */
    private static boolean gainsFromOneStep(List<SqlRelation> printed) {
        return printed.stream().noneMatch(SqlRelation::readsKafka)
                && printed.stream().anyMatch(SqlRelation::joinsTables);
    }

    private void serve(ViewServer server, SqlJob job, List<SqlRelation> relations) {
        relations.forEach(relation -> server.serve(job.served(relation.name())));
        console.say(
                "Serving %s at %s",
                String.join(", ", relations.stream().map(SqlRelation::name).toList()), server.uri());
    }

    /** Those that finish while the job goes on. Tables share one clock, so they end together. */
    private static List<SqlRelation> endsEarly(List<SqlRelation> served) {
        boolean tablesGoOn = served.stream().anyMatch(each -> !each.isStream() && each.readsKafka());
        return served.stream()
                .filter(each -> !each.readsKafka() && (each.isStream() || !tablesGoOn))
                .toList();
    }

    /** Flink restores no operator that had finished. This job feeds the server alone, since all else is written. */
    private void refill(ViewServer server, SqlScript script, List<SqlRelation> relations) throws Exception {
        console.say("Reading the input again, to serve it");
        try (Flink flink = new Flink(console)) {
            Wording.SQL_COMMAND.useIn(flink.env());
            SqlJob job = configure(script.in(flink.env()), script);
            serve(server, job, relations);
            reports(job, flink);
            flink.run("braid sql --serve", () -> {});
        }
    }

    /** Counts the rows that the flags let the job set aside. Call it once the whole script has been added. */
    private Reports reports(SqlJob job, Flink flink) {
        Reports reports = new Reports(runOptions.reports());
        job.late().ifPresent(rows -> reports.addLate(rows, LATE));
        job.rejected().ifPresent(rows -> reports.addRejected(rows, REJECTED));
        flink.showProgress(SqlCommand::counts);
        return reports;
    }

    private static Counts counts(Map<String, Object> accumulators) {
        return new Counts(
                0,
                Counted.total(accumulators, LATE),
                Counted.total(accumulators, REJECTED) + Counted.total(accumulators, Reports.UNWRITTEN));
    }

    private static String checksum(String script) {
        return UUID.nameUUIDFromBytes(REMEDY.matcher(script).replaceAll("").getBytes(UTF_8))
                .toString();
    }

    private Map<String, String> settings(String checksum) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("the command", "sql");
        settings.put("the checksum of the script", checksum);
        settings.put("--view", Objects.toString(view, ""));
        settings.put("--changes", changes ? "given" : "");
        settings.put("--kafka", Objects.toString(kafka, ""));
        return settings;
    }

    private SqlJob configure(SqlJob job, SqlScript script) {
        Optional.ofNullable(kafka)
                .or(script::kafka)
                .map(runOptions.kafka().addresses()::configured)
                .ifPresent(job::kafka);
        if (runOptions.kafka().timeSettings().bounded()) {
            job.bounded();
        }
        Optional.ofNullable(runOptions.kafka().timeSettings().quietPeriod()).ifPresent(job::quietPeriod);
        Optional.ofNullable(runOptions.kafka().timeSettings().maxAhead()).ifPresent(job::maxAhead);
        if (stepSize != null) {
            job.stepSize(stepSize);
        }
        if (runOptions.reports().dropsLate()) {
            job.dropLate();
        }
        return runOptions.reports().claimsRejected() ? job.divertUnreadable() : job;
    }

    private void warnOfRowsSetAside(Map<String, Object> accumulators) {
        Counts counts = counts(accumulators);
        if (counts.late() > 0) {
            console.say(
                    "warning: %s late (%s)",
                    Reports.rowsWere(counts.late()), runOptions.reports().whereLate());
        }
        if (counts.rejected() > 0) {
            console.say(
                    "warning: %s rejected (%s)",
                    Reports.rowsWere(counts.rejected()), runOptions.reports().whereRejected());
        }
    }
}

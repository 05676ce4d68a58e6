package dev.braid.cli.sql;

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
import dev.braid.view.server.ViewServer;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One run of a script: its job, and the server and the extra jobs that {@code --serve} needs. */
final class ScriptRun {
    private static final String LATE = "late";
    private static final String REJECTED = "rejected";

    private final Console console;
    private final ScriptFile file;
    private final SqlScript script;
    private final SqlOptions options;
    private final ServerOptions serverOptions;
    private final RunOptions runOptions;

    /** The streams, tables and views that have a name, and so can be served. */
    private final List<SqlRelation> named;

    /** The views, streams and inserts that a query computes, and that may be written to topics. */
    private final List<SqlRelation> derived;

    /** What the script has changed since the checkpoint that it resumes. */
    private Set<String> changed = Set.of();

    ScriptRun(
            Console console,
            ScriptFile file,
            SqlScript script,
            SqlOptions options,
            ServerOptions serverOptions,
            RunOptions runOptions) {
        this.console = console;
        this.file = file;
        this.script = script;
        this.options = options;
        this.serverOptions = serverOptions;
        this.runOptions = runOptions;
        named = script.relations().stream()
                .filter(each -> !each.isBareQuery() && !each.isInsert())
                .toList();
        derived = script.relations().stream()
                .filter(each -> each.isDerived() && !each.isBareQuery())
                .toList();
    }

    /** Runs the script and prints these relations. With a server, it returns only when that is closed. */
    void run(List<SqlRelation> asked) throws Exception {
        Integer port = options.port;
        if (asked.isEmpty() && (port == null ? derived : named).isEmpty()) {
            insertOnly();
            return;
        }
        boolean readsKafka = Stream.of(asked, options.view == null ? derived : asked, port == null ? asked : named)
                .flatMap(List::stream)
                .anyMatch(SqlRelation::readsKafka);
        boolean endless = readsKafka && !runOptions.kafka().timeSettings().bounded();
        try (ViewServer server = port == null ? null : serverOptions.start(port)) {
            boolean finished = runOptions.hasFinished();
            if (server != null
                    && endless
                    && runOptions.hasCheckpoint()
                    && !endsEarly(named).isEmpty()) {
                refill(server, endsEarly(named));
            }
            runJob(asked, endless, finished ? null : server);
            if (server != null) {
                if (!server.isReady()) {
                    refill(server, named);
                }
                console.say("The input has ended; serving until Ctrl-C");
                server.awaitClose();
            }
        } catch (Exception failed) {
            throw Failure.isUnclaimedState(failed) ? refusalOfOldState(failed) : failed;
        }
    }

    private void runJob(List<SqlRelation> asked, boolean endless, @Nullable ViewServer fed) throws Exception {
        try (Flink flink = new Flink(console)) {
            runOptions.configure(flink, Wording.SQL_COMMAND, endless);
            if (options.dropOldState) {
                flink.env()
                        .configure(
                                new Configuration().set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
            }
            SqlJob job = jobIn(flink.env());
            changed = job.changed();
            if (options.dropOldState && !changed.isEmpty()) {
                console.say("Dropping the old state of %s", String.join(", ", changed));
            }
            Map<String, String> topics = options.view == null ? job.writeTopics() : Map.of();
            topics.forEach((name, topic) -> console.say("Writing %s to the topic %s", name, topic));
            if (fed != null) {
                serve(fed, job, named);
            }
            List<SqlRelation> others = script.relations().stream()
                    .filter(each -> (options.port != null && !each.isBareQuery() && !each.isInsert())
                            || topics.containsKey(each.name()))
                    .toList();
            List<SqlRelation> printed = asked.isEmpty() && others.isEmpty() ? lastCreated(derived) : asked;
            if (options.stepSize == null && !options.changes && others.isEmpty() && gainsFromOneStep(printed)) {
                job.stepSize(Long.MAX_VALUE);
            }
            DataStream<Result> results =
                    new SqlLines(job, options.changes || endless, printed.size() > 1).of(printed, others);
            sayInserted(job);
            // An endless job's script may gain views from one run to the next, so its path tells it from others.
            PlannedJob plan = new PlannedJob(
                    "braid sql " + file.path().toAbsolutePath().normalize(),
                    results,
                    printed.isEmpty() ? PlannedJob.Output.NONE : PlannedJob.Output.EVENTS,
                    reports(job, flink),
                    options.settings(endless ? "" : file.checksum()));
            runOptions.run(flink, console, plan).ifPresent(this::warnOfRowsSetAside);
        }
    }

    private Failure refusalOfOldState(Exception cause) {
        return new Failure(
                "the checkpoint has state of " + (changed.isEmpty() ? "something" : String.join(", ", changed))
                        + ", which " + file.path() + " has changed or no longer has; put that back, or give"
                        + " --drop-old-state to go on without it. A changed view of a stream then loses"
                        + " the events so far",
                cause);
    }

    private static List<SqlRelation> lastCreated(List<SqlRelation> derived) {
        return derived.stream().filter(each -> !each.isInsert()).reduce((earlier, later) -> later).stream()
                .toList();
    }

    /** A script without a query needs no job to create its topics and fill them. */
    private void insertOnly() {
        SqlJob job = jobIn(new StreamExecutionEnvironment());
        job.writeTopics();
        sayInserted(job);
        if (job.inserted().isEmpty()) {
            console.say("%s is valid, and has no query to run", file.path());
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

    /** Returns the relations that end while the job goes on. Tables share one clock, so they end together. */
    private static List<SqlRelation> endsEarly(List<SqlRelation> served) {
        boolean tablesGoOn = served.stream().anyMatch(each -> !each.isStream() && each.readsKafka());
        return served.stream()
                .filter(each -> !each.readsKafka() && (each.isStream() || !tablesGoOn))
                .toList();
    }

    /**
     * Runs a job that only feeds the server. It is for relations whose input had ended before this run, since Flink
     * restores no operator that had finished. Their other outputs have been written already.
     */
    private void refill(ViewServer server, List<SqlRelation> relations) throws Exception {
        console.say("Reading the input again, to serve it");
        try (Flink flink = new Flink(console)) {
            Wording.SQL_COMMAND.useIn(flink.env());
            SqlJob job = jobIn(flink.env());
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
        flink.showProgress(ScriptRun::counts);
        return reports;
    }

    private static Counts counts(Map<String, Object> accumulators) {
        return new Counts(
                0,
                Counted.total(accumulators, LATE),
                Counted.total(accumulators, REJECTED) + Counted.total(accumulators, Reports.UNWRITTEN));
    }

    private SqlJob jobIn(StreamExecutionEnvironment env) {
        SqlJob job = script.in(env);
        Optional.ofNullable(options.kafka)
                .or(script::kafka)
                .map(runOptions.kafka().addresses()::configured)
                .ifPresent(job::kafka);
        if (runOptions.kafka().timeSettings().bounded()) {
            job.bounded();
        }
        Optional.ofNullable(runOptions.kafka().timeSettings().quietPeriod()).ifPresent(job::quietPeriod);
        Optional.ofNullable(runOptions.kafka().timeSettings().maxAhead()).ifPresent(job::maxAhead);
        if (options.stepSize != null) {
            job.stepSize(options.stepSize);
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

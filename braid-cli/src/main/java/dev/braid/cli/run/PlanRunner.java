package dev.braid.cli.run;

import dev.braid.cli.run.Destination.Start;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.core.fs.CloseableRegistry;

/**
 * Runs a planned job into its destination. Each way to run it returns the job's accumulators, or none if an earlier run
 * had finished the job, or if it was left running on a cluster.
 */
record PlanRunner(Flink flink, Console console, PlannedJob plan, Destination destination) {
    /** Runs a job that no later run will resume. */
    Optional<Map<String, Object>> runOnce() throws Exception {
        destination.check(flink, Start.ONE_OFF);
        Optional<Map<String, Object>> counters = execute();
        if (counters.isPresent()) {
            destination.finish();
        }
        return counters;
    }

    /**
     * Runs a job with checkpoints, from the last one if there is any.
     *
     * @param folder the value of {@code --checkpoints}, for messages
     * @param start what {@link Checkpoints#open} found there
     */
    Optional<Map<String, Object>> runResumably(Checkpoints kept, String folder, Start start, Duration interval)
            throws Exception {
        if (start == Start.RESUMED) {
            console.say("Resuming from %s; the counts will be of this run alone", kept.origin());
        }
        destination.check(flink, start);
        if (start == Start.FINISHED) {
            destination.finish();
            console.say("Nothing to do: the run in %s has already finished", folder);
            return Optional.empty();
        }
        kept.attach(flink, interval, plan.results());
        try {
            Optional<Map<String, Object>> counters = execute();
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

    private Optional<Map<String, Object>> execute() throws Exception {
        destination.attach(plan.results());
        destination.rejected().ifPresent(results -> plan.reports().addRejected(results, Reports.UNWRITTEN));
        try (CloseableRegistry locks = new CloseableRegistry()) {
            plan.reports().write(locks);
            Map<String, Object> counters = flink.run(plan.name(), destination::receive);
            return flink.isAttached() ? Optional.of(counters) : Optional.empty();
        }
    }
}

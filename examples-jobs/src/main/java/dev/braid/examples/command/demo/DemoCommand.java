package dev.braid.examples.command.demo;

import dev.braid.connect.file.FileSources.Counts;
import dev.braid.examples.LateFlights;
import dev.braid.examples.LateFlights.Tally;
import dev.braid.examples.command.run.Console;
import dev.braid.examples.command.run.Flink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.util.CloseableIterator;
import picocli.CommandLine.Command;

/** Runs {@link LateFlights} and draws its results. */
@Command(name = "demo", description = "Find the flights that did not leave New York on time in February 2013.")
public final class DemoCommand implements Callable<Integer> {
    private final Console console;

    public DemoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        try (Flink flink = new Flink(console)) {
            flink.requireAttached("the demo");
            flink.checkpointForThisRunOnly(Duration.ofSeconds(1));
            console.say("Reading the schedule and the departures of February 2013");
            LateFlights job = new LateFlights(flink.env());
            console.say("Joining them on Flink, with RocksDB and checkpoints");

            List<Tally> days = new ArrayList<>();
            CloseableIterator<Tally> results = job.days.collectAsync();
            flink.showProgress(
                    counters -> job.files.counts(job.schedule, counters).read()
                            + job.files.counts(job.departures, counters).read());
            Map<String, Object> counters = flink.run("Late flights", () -> results.forEachRemaining(days::add));

            console.print(new DayChart(days, console.colours()).draw());
            Counts schedule = job.files.counts(job.schedule, counters);
            Counts departures = job.files.counts(job.departures, counters);
            long unmatched = days.stream().mapToLong(Tally::notLeft).sum();
            long matched = days.stream().mapToLong(Tally::flights).sum() - unmatched;
            console.say(
                    "  read       %,7d  (%,d scheduled flights, %,d departures)",
                    schedule.read() + departures.read(), schedule.read(), departures.read());
            console.say("  matched    %,7d  (left within an hour of their time)", matched);
            console.say("  unmatched  %,7d  (cancelled, or delayed by more)", unmatched);
            console.say("  late       %,7d  (rows read too late to be joined)", schedule.late() + departures.late());
        }
        return 0;
    }
}

package dev.braid.examples.demo;

import dev.braid.cli.Subcommand;
import dev.braid.cli.run.Console;
import dev.braid.cli.run.Counted;
import dev.braid.cli.run.Flink;
import dev.braid.connect.file.FileRows.Counts;
import dev.braid.examples.LateFlights;
import dev.braid.examples.LateFlights.Tally;
import dev.braid.examples.Topics;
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
    private static final String SCHEDULED = "scheduled";
    private static final String DEPARTED = "departed";
    private static final String LATE = "late";

    private final Console console;

    private DemoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        try (Flink flink = new Flink(console)) {
            flink.requireAttached("the demo");
            flink.checkpointForThisRunOnly(Duration.ofSeconds(1));
            console.say("Reading the schedule, the departures, the weather and the aircraft of February 2013");
            LateFlights job = new LateFlights(new Topics(flink.env(), null, true));
            Counted.as(job.schedule, SCHEDULED);
            Counted.as(job.departures, DEPARTED);
            Counted.as(job.lateIds(), LATE).printToErr("late flight").uid("late-flights");
            console.say("Joining them on Flink, with RocksDB and checkpoints");
            List<Tally> tallies = new ArrayList<>();
            CloseableIterator<Tally> results = job.tallies.collectAsync();
            flink.showProgress(counters -> new Counts(
                    Counted.total(counters, SCHEDULED) + Counted.total(counters, DEPARTED),
                    Counted.total(counters, LATE),
                    0));
            Map<String, Object> counters = flink.run("Late flights", () -> results.forEachRemaining(tallies::add));

            console.print(new FlightCharts(tallies, console.colours()).draw());
            long scheduled = Counted.total(counters, SCHEDULED);
            long departed = Counted.total(counters, DEPARTED);
            long unmatched = tallies.stream().mapToLong(Tally::notLeft).sum();
            long matched = tallies.stream().mapToLong(Tally::flights).sum() - unmatched;
            console.say(
                    "  read       %,7d  (%,d scheduled flights, %,d departures)",
                    scheduled + departed, scheduled, departed);
            console.say("  matched    %,7d  (left within an hour of their time)", matched);
            console.say("  unmatched  %,7d  (cancelled, or delayed by more)", unmatched);
            console.say("  late       %,7d  (rows read too late to be joined)", Counted.total(counters, LATE));
        }
        return 0;
    }

    /** How the command finds it. */
    public static final class Service implements Subcommand {
        @Override
        public Callable<Integer> create(Console console) {
            return new DemoCommand(console);
        }
    }
}

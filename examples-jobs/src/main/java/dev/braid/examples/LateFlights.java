package dev.braid.examples;

import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileSources;
import dev.braid.join.IntervalJoin;
import dev.braid.join.OutputTime;
import dev.braid.ttl.RocksDbSetup;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.jspecify.annotations.Nullable;

/**
 * Counts, for each day, the flights that had not left New York an hour after they were due.
 *
 * <p>Such a flight is the absence of an event: a cancelled one never has a departure. A left interval join reports it
 * as soon as time has passed the last moment at which it could have matched, and then forgets it.
 */
public final class LateFlights {
    private static final Duration EARLIEST_DEPARTURE = Duration.ofHours(-1);
    private static final Duration LATEST_DEPARTURE = Duration.ofHours(1);

    /** In February, New York's midnight is this long after UTC's. */
    private static final Duration MIDNIGHT = Duration.ofHours(5);

    public record Flight(long flightId, Instant scheduledAt) {}

    public record Departure(long flightId, Instant departedAt) {}

    /** Some flights of one day, the first of which was due at {@code firstDue}. */
    public record Tally(Instant firstDue, long flights, long notLeft) {
        static Tally of(Flight flight, @Nullable Departure departure) {
            return new Tally(flight.scheduledAt(), 1, departure == null ? 1 : 0);
        }

        Tally plus(Tally other) {
            Instant first = firstDue.isBefore(other.firstDue) ? firstDue : other.firstDue;
            return new Tally(first, flights + other.flights, notLeft + other.notLeft);
        }
    }

    // Neither file is in time order. With no disorder stated, each is measured first, so no row is late.
    public final FileInput<Flight> schedule = FileInput.of("classpath:/flights/scheduled.csv.gz", Flight.class)
            .name("schedule")
            .time("scheduled_at");
    public final FileInput<Departure> departures = FileInput.of("classpath:/flights/departed.csv.gz", Departure.class)
            .name("departures")
            .time("departed_at");

    public final FileSources files;
    public final DataStream<Tally> days;

    /** Adds the job to an environment. */
    public LateFlights(StreamExecutionEnvironment env) {
        files = FileSources.read(env, "flight-files", schedule, departures);

        DataStream<Tally> flights = IntervalJoin.of(files.rows(schedule), files.rows(departures))
                .on(Flight::flightId, Departure::flightId)
                .between(EARLIEST_DEPARTURE, LATEST_DEPARTURE)
                .outputTime(OutputTime.LEFT)
                .failOnLate()
                .uid("flight-departures")
                .left(Tally::of)
                .output();

        // Each result carries its flight's scheduled time, so it counts for the day on which it was due.
        days = flights.windowAll(TumblingEventTimeWindows.of(Duration.ofDays(1), MIDNIGHT))
                .reduce(Tally::plus)
                .uid("flights-by-day");
    }

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        RocksDbSetup.apply(env);
        new LateFlights(env).days.print();
        env.execute("Late flights");
    }
}

package dev.braid.examples;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.join.LookupJoin;
import dev.braid.join.OutputTime;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.jspecify.annotations.Nullable;

/**
 * Counts the flights that had not left New York an hour after they were due: by day, by weather and by aircraft.
 *
 * <p>Such a flight is the absence of an event: a cancelled one never has a departure. A left interval join reports it
 * as soon as time has passed the last moment at which it could have matched, and then forgets it. A temporal join adds
 * the weather as it was when the flight was due, and a lookup join its aircraft.
 */
public final class LateFlights {
    private static final Duration EARLIEST_DEPARTURE = Duration.ofHours(-1);
    private static final Duration LATEST_DEPARTURE = Duration.ofHours(1);
    private static final Duration OLDEST_REPORT = Duration.ofHours(2);

    /** The schedule lists a cancelled flight at the end of its day, so its rows are far out of order. */
    private static final Duration DISORDER = Duration.ofDays(2);

    /** In February, New York's midnight is this long after UTC's. */
    private static final Duration MIDNIGHT = Duration.ofHours(5);

    public record Flight(long flightId, @Nullable String tailnum, String origin, Instant scheduledAt) {}

    public record Departure(long flightId, Instant departedAt) {}

    public record Weather(
            String origin,
            Instant observedAt,
            @Nullable Double tempF,
            @Nullable Double windMph,
            double precipIn,
            double visibilityMi) {
        String summary() {
            if (precipIn > 0) {
                return tempF != null && tempF <= 35 ? "snow or sleet" : "rain";
            }
            if (visibilityMi < 3) {
                return "fog";
            }
            return windMph != null && windMph >= 25 ? "strong wind" : "fair";
        }
    }

    public record Plane(String tailnum, int seats) {
        String size() {
            return seats < 100 ? "up to 99 seats" : "100 or more";
        }
    }

    public record Outcome(Flight flight, boolean left, String weather) {}

    /** Some flights of one day, weather and size of aircraft, the first of which was due at {@code firstDue}. */
    public record Tally(Instant firstDue, String weather, String aircraft, long flights, long notLeft) {
        static Tally of(Outcome outcome, @Nullable Plane plane) {
            String aircraft = plane == null ? "not known" : plane.size();
            return new Tally(outcome.flight().scheduledAt(), outcome.weather(), aircraft, 1, outcome.left() ? 0 : 1);
        }

        public Tally plus(Tally other) {
            Instant first = firstDue.isBefore(other.firstDue) ? firstDue : other.firstDue;
            return new Tally(first, weather, aircraft, flights + other.flights, notLeft + other.notLeft);
        }
    }

    public final DataStream<Flight> schedule;
    public final DataStream<Departure> departures;
    public final DataStream<Tally> tallies;

    private final JoinResult<Flight, Departure, Outcome> outcomes;
    private final EnrichmentResult<Outcome, Outcome> withWeather;
    private final EnrichmentResult<Outcome, Tally> withAircraft;

    /** Adds all of the job but its output. */
    public LateFlights(Topics topics) {
        schedule = topics.events("flights.scheduled", Flight.class, "scheduled_at", Flight::scheduledAt, DISORDER);
        departures = topics.events("flights.departed", Departure.class, "departed_at", Departure::departedAt, DISORDER);
        DataStream<Weather> reports =
                topics.events("flights.weather", Weather.class, "observed_at", Weather::observedAt, Duration.ZERO);
        ChangelogTable<String, Weather> weather = ChangelogTable.fromUpserts(reports, Weather::origin)
                .keepForever()
                .uid("weather");
        ChangelogTable<String, Plane> planes = ChangelogTable.fromUpserts(
                        topics.rows("flights.planes", Plane.class), Plane::tailnum)
                .keepForever()
                .uid("planes");

        // Each result carries its flight's scheduled time, which the weather and the day then go by.
        outcomes = IntervalJoin.of(schedule, departures)
                .on(Flight::flightId, Departure::flightId)
                .between(EARLIEST_DEPARTURE, LATEST_DEPARTURE)
                .outputTime(OutputTime.LEFT)
                .uid("flight-departures")
                .left((flight, departure) -> new Outcome(flight, departure != null, "no report"));

        withWeather = TemporalJoin.of(outcomes.output(), weather)
                .on(outcome -> outcome.flight().origin())
                .maxAge(OLDEST_REPORT)
                .uid("flight-weather")
                .left((outcome, report) ->
                        report == null ? outcome : new Outcome(outcome.flight(), outcome.left(), report.summary()));

        withAircraft = LookupJoin.of(withWeather.output(), planes)
                .on(outcome -> outcome.flight().tailnum())
                .uid("flight-aircraft")
                .left(Tally::of);

        tallies = withAircraft
                .output()
                .keyBy(tally -> tally.weather() + "/" + tally.aircraft())
                .window(TumblingEventTimeWindows.of(Duration.ofDays(1), MIDNIGHT))
                .reduce(Tally::plus)
                .uid("flights-by-day");
    }

    /**
     * Returns the ids of the flights and departures that came too late for a join. If the job gives them no sink, the
     * first of them stops it.
     */
    public DataStream<Long> lateIds() {
        DataStream<Long> unenriched = withWeather
                .late()
                .union(withAircraft.late())
                .map(outcome -> outcome.flight().flightId())
                .uid("late-outcomes");
        return outcomes.lateLeft()
                .connect(outcomes.lateRight())
                .map(new LateIds())
                .uid("late-ids")
                .union(unenriched);
    }

    public static void define(Topics topics) {
        LateFlights job = new LateFlights(topics);
        topics.write("flight-tallies", Tally.class, job.tallies);
        topics.write("flights-read-late", Long.class, job.lateIds());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Late flights", args, LateFlights::define);
    }

    private record LateIds() implements CoMapFunction<Flight, Departure, Long> {
        @Override
        public Long map1(Flight flight) {
            return flight.flightId();
        }

        @Override
        public Long map2(Departure departure) {
            return departure.flightId();
        }
    }
}

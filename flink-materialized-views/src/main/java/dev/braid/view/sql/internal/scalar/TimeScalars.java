package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.mended;
import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnTimes;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;

/** The functions of dates and times. Braid's own keep the nanoseconds. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class TimeScalars {
    static final List<ScalarForm> FORMS = List.of(
            standard("CEIL(time TO unit)", "Rounded up to that unit"),
            own(
                    "CONVERT_TZ(time TIMESTAMP, zone VARCHAR, toZone VARCHAR) TIMESTAMP",
                    "What clocks show in the second zone when they show this in the first",
                    a -> LocalDateTime.ofInstant(time(a, 0), ZoneOffset.UTC)
                            .atZone(TimeFormats.zone(a.text(1)))
                            .withZoneSameInstant(TimeFormats.zone(a.text(2)))
                            .toLocalDateTime()
                            .toInstant(ZoneOffset.UTC)),
            own(
                    "DATE_FORMAT(time TIMESTAMP, format VARCHAR) VARCHAR",
                    "As text, in UTC, as in Flink SQL",
                    a -> format(time(a, 0), a)),
            standard(
                    "DATE_TRUNC('unit', time)",
                    "Rounded down to the year, quarter, month, day, hour, minute or second"),
            own(
                    "DATEADD(unit VARCHAR, count BIGINT, date DATE) DATE",
                    "The day that is so much later than its start",
                    a -> day(a, span(a))),
            own(
                    "DATESUB(unit VARCHAR, count BIGINT, date DATE) DATE",
                    "The day that is so much earlier than its start",
                    a -> day(a, span(a).negated())),
            own(
                    "DATETOSTRING(days BIGINT, format VARCHAR) VARCHAR",
                    "A count of days since 1970 as text",
                    a -> TimeFormats.format(LocalDate.ofEpochDay(a.whole(0)), a.text(1))),
            standard("DAYOFMONTH(time)", "From 1 to 31"),
            standard("DAYOFWEEK(time)", "From 1 for Sunday to 7"),
            standard("DAYOFYEAR(time)", "From 1 to 366"),
            standard(
                    "EXTRACT(unit FROM time)",
                    "A field, as a `BIGINT`. `DOW` is 1 for Sunday, `ISODOW` is 1 for Monday, and `EPOCH` is"
                            + " whole seconds since 1970"),
            standard("FLOOR(time TO unit)", "Rounded down to that unit. A `WEEK` starts on Sunday"),
            own(
                    "FORMAT_DATE(date DATE, format VARCHAR) VARCHAR",
                    "As text",
                    a -> TimeFormats.format(a.get(0, LocalDate.class), a.text(1))),
            own(
                    "FORMAT_TIME(time TIME, format VARCHAR) VARCHAR",
                    "As text",
                    a -> TimeFormats.format(a.get(0, LocalTime.class), a.text(1))),
            own(
                    "FORMAT_TIMESTAMP(time TIMESTAMP, format VARCHAR, [zone VARCHAR]) VARCHAR",
                    "As text, in UTC unless stated",
                    a -> format(time(a, 0), a)),
            own("FROM_DAYS(days BIGINT) DATE", "So many days after 1970-01-01", a -> a.whole(0)),
            own(
                    "FROM_UNIXTIME(millis BIGINT) TIMESTAMP",
                    "So many milliseconds after the start of 1970",
                    a -> a.whole(0)),
            standard("HOUR(time)", "From 0 to 23"),
            mended(
                    "LAST_DAY(time TIMESTAMP) DATE",
                    "The last day of its month",
                    a -> ColumnTimes.dayOf(time(a, 0)).with(TemporalAdjusters.lastDayOfMonth())),
            standard("MINUTE(time)", "From 0 to 59"),
            standard("MONTH(time)", "From 1 to 12"),
            own(
                    "PARSE_DATE(text VARCHAR, format VARCHAR) DATE",
                    "The date that it starts with",
                    a -> TimeFormats.date(a.text(0), a.text(1))),
            own(
                    "PARSE_TIME(text VARCHAR, format VARCHAR) TIME",
                    "The time of day that it spells",
                    a -> TimeFormats.time(a.text(0), a.text(1))),
            own(
                    "PARSE_TIMESTAMP(text VARCHAR, format VARCHAR, [zone VARCHAR]) TIMESTAMP",
                    "The time that it spells, in its own zone, or else the stated one, or else UTC",
                    TimeScalars::parse),
            standard("QUARTER(time)", "From 1 to 4"),
            standard("SECOND(time)", "From 0 to 59"),
            own(
                    "STRINGTODATE(text VARCHAR, format VARCHAR) INT",
                    "`PARSE_DATE` as days since 1970",
                    a -> TimeFormats.date(a.text(0), a.text(1)).toEpochDay()),
            own(
                    "STRINGTOTIMESTAMP(text VARCHAR, format VARCHAR, [zone VARCHAR]) BIGINT",
                    "`PARSE_TIMESTAMP` as milliseconds since 1970",
                    a -> parse(a).toEpochMilli()),
            own(
                    "TIMEADD(unit VARCHAR, count BIGINT, time TIME) TIME",
                    "So much later, around the clock",
                    a -> clock(a, span(a))),
            own(
                    "TIMESUB(unit VARCHAR, count BIGINT, time TIME) TIME",
                    "So much earlier, around the clock",
                    a -> clock(a, span(a).negated())),
            standard("TIMESTAMP_MILLIS(millis)", "The same as `FROM_UNIXTIME`"),
            mended(
                    "TIMESTAMP_SECONDS(seconds BIGINT) TIMESTAMP",
                    "So many seconds after the start of 1970",
                    a -> Instant.ofEpochSecond(a.whole(0))),
            standard(
                    "TIMESTAMPADD(unit, count, time)",
                    "So much later. The unit may also be `WEEK`, `MONTH`, `QUARTER` or `YEAR`"),
            standard(
                    "TIMESTAMPDIFF(unit, start, end)",
                    "The whole units between them, as an `INT`, which holds 24 days of milliseconds"),
            own(
                    "TIMESTAMPSUB(unit VARCHAR, count BIGINT, time TIMESTAMP) TIMESTAMP",
                    "So much earlier",
                    a -> time(a, 2).minus(span(a))),
            own(
                    "TIMESTAMPTOSTRING(millis BIGINT, format VARCHAR, [zone VARCHAR]) VARCHAR",
                    "`FORMAT_TIMESTAMP` of milliseconds since 1970",
                    a -> format(Instant.ofEpochMilli(a.whole(0)), a)),
            own(
                    "UNIX_DATE(date DATE) INT",
                    "The days since 1970-01-01",
                    a -> a.get(0, LocalDate.class).toEpochDay()),
            standard("UNIX_MILLIS(time)", "The same as `UNIX_TIMESTAMP`"),
            own(
                    "UNIX_TIMESTAMP(time TIMESTAMP) BIGINT",
                    "The milliseconds since the start of 1970",
                    a -> time(a, 0).toEpochMilli()),
            standard("WEEK(time)", "The ISO week, from 1 to 53"),
            standard("YEAR(time)", "The year"));

    private TimeScalars() {}

    static ChronoUnit unit(String name) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "MILLISECOND", "MILLISECONDS" -> ChronoUnit.MILLIS;
            case "SECOND", "SECONDS" -> ChronoUnit.SECONDS;
            case "MINUTE", "MINUTES" -> ChronoUnit.MINUTES;
            case "HOUR", "HOURS" -> ChronoUnit.HOURS;
            case "DAY", "DAYS" -> ChronoUnit.DAYS;
            default ->
                throw new InputException("the unit is MILLISECONDS, SECONDS, MINUTES, HOURS or DAYS, and not " + name
                        + "; for months and years use TIMESTAMPADD");
        };
    }

    private static Instant time(ScalarArguments a, int index) {
        return a.get(index, Instant.class);
    }

    private static Duration span(ScalarArguments a) {
        return Duration.of(a.whole(1), unit(a.text(0)));
    }

    private static LocalDate day(ScalarArguments a, Duration later) {
        return ColumnTimes.dayOf(ColumnTimes.startOf(a.get(2, LocalDate.class)).plus(later));
    }

    private static LocalTime clock(ScalarArguments a, Duration later) {
        return a.get(2, LocalTime.class).plus(later);
    }

    private static String format(Instant time, ScalarArguments a) {
        return TimeFormats.format(time.atZone(TimeFormats.zone(a.text(2, "UTC"))), a.text(1));
    }

    private static Instant parse(ScalarArguments a) {
        return TimeFormats.timestamp(a.text(0), a.text(1), TimeFormats.zone(a.text(2, "UTC")));
    }
}

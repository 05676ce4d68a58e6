package dev.braid.connect.spi;

import dev.braid.connect.internal.WrittenTime;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.regex.Pattern;

/** Dates, times and timestamps between their plain text and their values, to the nanosecond. */
public final class ColumnTimes {
    /** A timestamp as ksqlDB spells it: in UTC without a zone, with milliseconds and any finer digits that it has. */
    public static final DateTimeFormatter KSQLDB_TIMESTAMP = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 3, 9, true)
            .toFormatter(Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    // PostgreSQL's two infinite times, as its JDBC driver has them. Their milliseconds still fit a long.
    private static final Instant LAST = Instant.ofEpochMilli(9_223_372_036_825_200_000L);
    private static final Instant FIRST = Instant.ofEpochMilli(-9_223_372_036_832_400_000L);
    private static final LocalDate LAST_DAY = LocalDate.ofEpochDay(Integer.MAX_VALUE);
    private static final LocalDate FIRST_DAY = LocalDate.ofEpochDay(Integer.MIN_VALUE);
    private static final long FIRST_COUNTED_DAY = LocalDate.of(0, 1, 1).toEpochDay();
    private static final long LAST_COUNTED_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
    private static final String INFINITY = "infinity";
    private static final String MINUS_INFINITY = "-infinity";

    private static final Pattern COUNT = Pattern.compile("-?\\d{1,19}");
    private static final Pattern ISO_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    /** ISO-8601 gives a year before 0 or after 9999 a sign. */
    private static final Pattern SIGNED_YEAR = Pattern.compile("[+-]\\d{4,9}-\\d\\d-\\d\\d.*");

    private ColumnTimes() {}

    /** A number could count in another unit than the declared one. The message says how to settle it. */
    static final class UnclearUnit extends DateTimeException {
        private static final long serialVersionUID = 1L;

        UnclearUnit(String message) {
            super(message);
        }
    }

    /** The plain text of an {@code Instant}, or of a local date or time. */
    public static String text(Temporal time) {
        if (time instanceof LocalTime clock) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(clock);
        }
        Temporal point = time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : time;
        if (point.equals(LAST) || point.equals(LAST_DAY)) {
            return INFINITY;
        } else if (point.equals(FIRST) || point.equals(FIRST_DAY)) {
            return MINUS_INFINITY;
        }
        return time instanceof LocalDateTime ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) : time.toString();
    }

    /** The start of the day in UTC. An infinite date gives an infinite timestamp. */
    public static Instant startOf(LocalDate day) {
        return day.equals(LAST_DAY)
                ? LAST
                : day.equals(FIRST_DAY) ? FIRST : day.atStartOfDay().toInstant(ZoneOffset.UTC);
    }

    /** The date in UTC. An infinite timestamp gives an infinite date. */
    public static LocalDate dayOf(Instant time) {
        return time.equals(LAST)
                ? LAST_DAY
                : time.equals(FIRST) ? FIRST_DAY : LocalDate.ofInstant(time, ZoneOffset.UTC);
    }

    /** A precision is the unit of a number, unless the reader states one. */
    static Instant timestamp(String column, String text, int precision, TimeReader times) {
        if (text.equalsIgnoreCase(INFINITY) || text.equalsIgnoreCase(MINUS_INFINITY)) {
            return text.startsWith("-") ? FIRST : LAST;
        }
        if ((text.startsWith("+") || text.startsWith("-"))
                && SIGNED_YEAR.matcher(text).matches()) {
            return farOff(text);
        }
        BigDecimal count =
                precision == 0 || times.statesUnit() || times.hasPattern() ? null : TimeReader.asNumber(text);
        if (count == null) {
            return times.instant(column, text);
        }
        EpochUnit unit = EpochUnit.ofPrecision(precision);
        // ksqlDB and most JSON libraries write milliseconds, whatever the precision of the column.
        if (unit != EpochUnit.MILLIS && EpochUnit.likely(count) == EpochUnit.MILLIS) {
            throw new UnclearUnit("its precision says " + unit.noun
                    + ", and it looks like milliseconds; if it is, declare TIMESTAMP(3)");
        }
        if (!unit.isInCalendar(count)) {
            throw new UnclearUnit("as " + unit.noun + " it is outside the years 0 to 9999; declare TIMESTAMP(3) for"
                    + " milliseconds, TIMESTAMP(6) for microseconds or TIMESTAMP(9) for nanoseconds");
        }
        return unit.toInstant(count);
    }

    /** A number counts days. One that is too large for that needs a stated unit. */
    static LocalDate date(String column, String text, TimeReader times) {
        if (COUNT.matcher(text).matches() && !times.hasPattern()) {
            long days = Long.parseLong(text);
            if (days >= FIRST_COUNTED_DAY && days <= LAST_COUNTED_DAY) {
                return LocalDate.ofEpochDay(days);
            } else if (!times.statesUnit()) {
                throw new UnclearUnit("as days since 1970 it is outside the years 0 to 9999; " + times.unitRemedy());
            }
        }
        // A pattern that was stated for an input's timestamps leaves its dates in ISO-8601 readable.
        if (times.hasPattern()
                && ISO_DATE.matcher(text).matches()
                && !times.format().matches("[yu]+-d.*")) {
            return LocalDate.parse(text);
        }
        // Debezium's mode isostring ends a date with Z.
        Instant time = timestamp(
                column,
                text.length() == "2024-01-31Z".length() && text.endsWith("Z")
                        ? text.substring(0, text.length() - 1)
                        : text,
                0,
                times.in(ZoneOffset.UTC));
        return dayOf(time);
    }

    /** A number counts from midnight, in milliseconds unless the precision says otherwise. An offset gives UTC. */
    static LocalTime time(String text, int precision) {
        if (!COUNT.matcher(text).matches()) {
            return WrittenTime.timeOfDay(text);
        }
        EpochUnit unit = EpochUnit.ofPrecision(precision);
        long count = Long.parseLong(text);
        if (!unit.isInDay(count)) {
            throw new UnclearUnit("as " + unit.noun + " it is outside a day; declare TIME(3) for milliseconds,"
                    + " TIME(6) for microseconds or TIME(9) for nanoseconds");
        }
        return LocalTime.MIDNIGHT.plus(unit.toDuration(count));
    }

    private static Instant farOff(String text) {
        TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parse(text.contains("T") ? text : text + "T00:00");
        Instant time = parsed.isSupported(ChronoField.INSTANT_SECONDS)
                ? Instant.from(parsed)
                : LocalDateTime.from(parsed).toInstant(ZoneOffset.UTC);
        if (time.isAfter(LAST) || time.isBefore(FIRST)) {
            throw new DateTimeException("it is too far off");
        }
        return time;
    }
}

package dev.braid.connect.spi;

import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import dev.braid.connect.internal.WrittenTime;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the times of one column. Where a spelling could mean two times it refuses to guess. */
public final class TimeReader implements Serializable {
    public static final String DAY_FIRST = "day-first";
    public static final String MONTH_FIRST = "month-first";

    /** As {@code epoch-millis}, but a number that looks like a present time in another unit is refused. */
    public static final String LIKELY_MILLIS = "likely-millis";

    private static final long serialVersionUID = 1L;
    private static final String SQL_UNITS =
            ", or declare a TIMESTAMP(3) for milliseconds, (6) for microseconds or (9) for nanoseconds";
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,30}+(?:\\.\\d{0,30}+)?(?:[eE][+-]?\\d\\d?)?");

    /** For times in UTC whose format nobody has stated. */
    public static final TimeReader UNSTATED = new TimeReader(ZoneOffset.UTC, "");

    private final ZoneId zone;
    private final String format;
    private final @Nullable EpochUnit unit;
    private final Wording wording;
    /** Whether the setting for a format belongs to another column, and so is no remedy here. */
    private final boolean formatTaken;

    private final boolean inferred;
    private final boolean patterned;
    private transient @Nullable DateTimeFormatter formatter;

    /**
     * Reads by a stated format: day-first, month-first, epoch-seconds, epoch-millis, epoch-micros, epoch-nanos, a
     * {@link DateTimeFormatter} pattern, or the empty string for none.
     */
    public TimeReader(ZoneId zone, String format) {
        this(
                zone,
                format.equals(LIKELY_MILLIS) ? EpochUnit.MILLIS.format : format,
                Wording.JAVA,
                false,
                format.equals(LIKELY_MILLIS));
    }

    private TimeReader(ZoneId zone, String format, Wording wording, boolean formatTaken, boolean inferred) {
        this.formatTaken = formatTaken;
        this.wording = wording;
        this.zone = zone;
        this.format = format;
        this.inferred = inferred;
        this.unit = Arrays.stream(EpochUnit.values())
                .filter(candidate -> candidate.format.equals(format))
                .findAny()
                .orElse(null);
        this.patterned = unit == null && !List.of("", DAY_FIRST, MONTH_FIRST).contains(format);
        if (patterned) {
            formatter = compile(format);
        }
    }

    /** A copy whose messages name their remedies for this interface: Java, SQL or the command's flags. */
    public TimeReader speaking(Wording words) {
        return new TimeReader(zone, format, words, formatTaken, inferred);
    }

    /** For the columns beside its own. A unit or a pattern says nothing of them, but an order of dates does. */
    public TimeReader forOtherColumns() {
        return new TimeReader(zone, statesDateOrder() ? format : "", wording, true, false);
    }

    /** As {@link #instant}, in epoch milliseconds. */
    public long read(String column, @Nullable String value) {
        return instant(column, value).toEpochMilli();
    }

    /**
     * The time that {@code value} spells.
     *
     * @throws InputException naming the column, the value and what would settle it
     */
    public Instant instant(String column, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw new InputException("it has no time in column " + Names.quoted(column));
        }
        try {
            Instant time = parse(value.strip());
            if (!EpochUnit.isInCalendar(time)) {
                throw new DateTimeException("it is outside the years 0 to 9999");
            }
            return time;
        } catch (DateTimeException | ArithmeticException e) {
            throw new InputException(
                    Names.quoted(value) + " in column " + Names.quoted(column) + " cannot be read as a time: "
                            + (e instanceof ArithmeticException ? "it is too large" : e.getMessage()),
                    e);
        }
    }

    public String format() {
        return format;
    }

    public boolean hasPattern() {
        return patterned;
    }

    public boolean statesDateOrder() {
        return format.equals(DAY_FIRST) || format.equals(MONTH_FIRST);
    }

    public boolean statesUnit() {
        return unit != null;
    }

    public TimeReader inferring(String inferredFormat) {
        return new TimeReader(zone, inferredFormat, wording, formatTaken, true);
    }

    /** The same reader, for times whose default zone is this. */
    public TimeReader in(ZoneId other) {
        return zone.equals(other) ? this : new TimeReader(other, format, wording, formatTaken, inferred);
    }

    /** The declaration that settles a format, as the start of a remedy. */
    public String give() {
        return "give " + wording.pick("timeFormat(..)", "TIMESTAMP_FORMAT", "--time-format", "TIMESTAMP_FORMAT");
    }

    String unitRemedy() {
        return formatTaken
                ? "declare the column as BIGINT"
                : give() + " epoch-seconds, epoch-millis, epoch-micros, epoch-nanos or a pattern such as yyyyMMdd";
    }

    public static @Nullable BigDecimal asNumber(String text) {
        return NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
    }

    private Instant inZone(LocalDateTime local, ZoneId where) {
        if (where instanceof ZoneOffset offset) {
            return local.toInstant(offset);
        }
        List<ZoneOffset> offsets = where.getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new DateTimeException("the clocks of " + where
                    + (offsets.isEmpty() ? " skipped it" : " showed it twice")
                    + "; write its offset, or give " + wording.pick("timeZone(..)", "--time-zone")
                    + " a fixed offset such as "
                    + where.getRules().getOffset(local));
        }
        return local.toInstant(offsets.get(0));
    }

    private Instant parse(String text) {
        if (patterned) {
            try {
                return byPattern(text);
            } catch (DateTimeParseException mismatch) {
                // One pattern may be given for two inputs, of which the other is in ISO-8601.
                if (!text.matches("\\d{4}-\\d\\d-\\d\\dT.*") || format.contains("'T'")) {
                    throw new DateTimeException("it does not fit the time format " + format, mismatch);
                }
            }
        }
        BigDecimal count = asNumber(text);
        if (count != null) {
            return sinceEpoch(count);
        }
        WrittenTime written = WrittenTime.split(text);
        if (written == null) {
            throw new DateTimeException("use ISO-8601, or "
                    + (formatTaken ? "declare the column as VARCHAR" : give() + " a pattern such as 'dd/MM/yy HH:mm'"));
        }
        if (!written.orderOpen() || statesDateOrder()) {
            return written.toInstant(format.equals(DAY_FIRST), zone, this::inZone);
        }
        if (written.first() != written.second() && written.first() <= 12 && written.second() <= 12) {
            throw new DateTimeException("either day or month could be first; " + give() + " day-first or month-first");
        }
        return written.toInstant(written.first() > 12, zone, this::inZone);
    }

    private Instant sinceEpoch(BigDecimal count) {
        if (unit != null && !inferred) {
            return unit.toInstant(count);
        }
        EpochUnit likely = EpochUnit.likely(count);
        if (unit != null && likely != null && likely != unit) {
            throw new DateTimeException("it looks like " + likely.format + " in a column of " + unit.format
                    + "; if the whole column is in one unit, " + give() + " " + likely.format + " or " + unit.format);
        }
        EpochUnit chosen = unit == null ? likely : unit;
        if (chosen == null) {
            throw new DateTimeException(
                    "its unit is unclear; " + unitRemedy() + wording.pick("", SQL_UNITS, "", SQL_UNITS));
        }
        return chosen.toInstant(count);
    }

    private Instant byPattern(String text) {
        if (formatter == null) {
            formatter = compile(format);
        }
        TemporalAccessor parsed = formatter.parse(text);
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime clock = parsed.query(TemporalQueries.localTime());
        if (date == null) {
            throw new DateTimeException("the time format " + format + " gives no whole date (yyyy, MM and dd)");
        }
        ZoneId stated = parsed.query(TemporalQueries.offset());
        if (stated == null) {
            stated = parsed.query(TemporalQueries.zone());
        }
        ZoneId where = stated == null ? zone : stated;
        if (clock != null) {
            return inZone(date.atTime(clock), where);
        }
        if (Arrays.stream(ChronoField.values()).anyMatch(field -> field.isTimeBased() && parsed.isSupported(field))) {
            throw new DateTimeException("the time format " + format + " gives no hour of the day (HH, or hh with a)");
        }
        return date.atStartOfDay(where).toInstant();
    }

    private static DateTimeFormatter compile(String pattern) {
        try {
            return new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(pattern)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "time format " + Names.quoted(pattern) + " is not day-first, month-first, epoch-seconds,"
                            + " epoch-millis, epoch-micros, epoch-nanos or a pattern such as 'dd/MM/yy HH:mm'",
                    e);
        }
    }

    @Override
    public String toString() {
        return zone + " " + format;
    }
}

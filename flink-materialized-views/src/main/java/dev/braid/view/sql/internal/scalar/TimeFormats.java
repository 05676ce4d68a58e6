package dev.braid.view.sql.internal.scalar;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.Names;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes and reads times by the patterns of {@link DateTimeFormatter}, in English whatever the machine's language. */
public final class TimeFormats {
    private static final int LONGEST_FORMAT = 1_000;
    private static final int CACHED = 1_000;
    private static final Cache<Source, DateTimeFormatter> COMPILED =
            CacheBuilder.newBuilder().maximumSize(CACHED).build();

    private static final Pattern PARTIAL = Pattern.compile(
            "(\\d{4}(?:-\\d\\d){1,2})(?:[T ](\\d\\d(?::\\d\\d){0,2})(\\.\\d{1,9})?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    /** Those that may be left over when the text holds only a part of a date, largest first. */
    private static final List<ChronoField> OF_DATE =
            List.of(ChronoField.YEAR, ChronoField.MONTH_OF_YEAR, ChronoField.DAY_OF_MONTH, ChronoField.DAY_OF_YEAR);

    private static final List<ChronoField> OF_TIME = List.of(
            ChronoField.AMPM_OF_DAY,
            ChronoField.HOUR_OF_AMPM,
            ChronoField.HOUR_OF_DAY,
            ChronoField.MINUTE_OF_HOUR,
            ChronoField.SECOND_OF_MINUTE,
            ChronoField.NANO_OF_SECOND);

    private TimeFormats() {}

    /** A lenient one reads 2024-1-5 by yyyy-MM-dd. */
    private record Source(String format, boolean lenient) {}

    /**
     * The time that starts an ISO text from which later fields may be left out, such as 2024-06 or 2024-06-01T10+02:00.
     * Null for other text.
     */
    public static @Nullable Instant partial(String text) {
        Matcher parts = PARTIAL.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String day = (parts.group(1) + "-01").substring(0, "yyyy-MM-dd".length());
        String clock = (Objects.requireNonNullElse(parts.group(2), "00") + ":00:00").substring(0, "HH:mm:ss".length());
        try {
            return LocalDateTime.parse(day + "T" + clock + Objects.requireNonNullElse(parts.group(3), ""))
                    .toInstant(ZoneOffset.of(Objects.requireNonNullElse(parts.group(4), "Z")));
        } catch (DateTimeException e) {
            return null;
        }
    }

    static ZoneId zone(String name) {
        try {
            return ZoneId.of(name, ZoneId.SHORT_IDS);
        } catch (DateTimeException e) {
            throw new InputException(Names.quoted(name) + " is no time zone, such as 'Europe/Madrid' or '+02:00'", e);
        }
    }

    static DateTimeFormatter formatter(String format, boolean lenient) {
        if (format.length() > LONGEST_FORMAT) {
            throw new InputException("the format of a time may have " + LONGEST_FORMAT + " characters");
        }
        return COMPILED.asMap().computeIfAbsent(new Source(format, lenient), source -> {
            DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
            try {
                return (lenient ? builder.parseLenient() : builder)
                        .appendPattern(format)
                        .toFormatter(Locale.US);
            } catch (IllegalArgumentException e) {
                throw new InputException("the format is not valid: " + e.getMessage(), e);
            }
        });
    }

    static String format(TemporalAccessor time, String format) {
        return formatter(format, false).format(time);
    }

    /** What the format leaves out is as at the start of 1970. */
    static Instant timestamp(String text, String format, ZoneId zone) {
        TemporalAccessor parsed = formatter(format, false).parse(text);
        if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
            return Instant.from(parsed);
        }
        return ZonedDateTime.of(
                        dateIn(parsed),
                        timeIn(parsed),
                        Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), zone))
                .toInstant();
    }

    static LocalDate date(String text, String format) {
        TemporalAccessor parsed = formatter(format, true).parse(text, new ParsePosition(0));
        if (!timeIn(parsed).equals(LocalTime.MIDNIGHT)) {
            throw new InputException(Names.quoted(text) + " has a time of day; use PARSE_TIMESTAMP");
        }
        return dateIn(parsed);
    }

    static LocalTime time(String text, String format) {
        TemporalAccessor parsed = formatter(format, false).parse(text);
        if (OF_DATE.stream().anyMatch(parsed::isSupported)) {
            throw new InputException(Names.quoted(text) + " has a date; use PARSE_TIMESTAMP");
        }
        return timeIn(parsed);
    }

    private static LocalDate dateIn(TemporalAccessor parsed) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        if (date != null) {
            return date;
        }
        if (parsed.isSupported(WeekFields.of(Locale.US).weekBasedYear())) {
            throw new InputException("Y in a format is the year of a week; for the calendar's year use y");
        }
        return (LocalDate) filled(LocalDate.EPOCH, OF_DATE, parsed);
    }

    private static LocalTime timeIn(TemporalAccessor parsed) {
        return (LocalTime) filled(LocalTime.MIDNIGHT, OF_TIME, parsed);
    }

    private static Temporal filled(Temporal start, List<ChronoField> fields, TemporalAccessor parsed) {
        Temporal time = start;
        for (ChronoField field : fields) {
            time = parsed.isSupported(field) ? time.with(field, parsed.getLong(field)) : time;
        }
        return time;
    }
}

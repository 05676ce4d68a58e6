package dev.braid.ttl;

import dev.braid.common.Times;
import java.io.Serializable;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * How long a row is kept in state: for ever, or for a time to live (TTL) by event time or by the clock. Joins, tables,
 * {@link EventTimeTtl} and {@link TtlDescriptors} all take one. It is immutable, and a job may change it across a
 * savepoint.
 *
 * <pre>{@code
 * Retention aWeek = Retention.eventTime(Duration.ofDays(7));
 * Retention whileInUse = Retention.processingTime(Duration.ofHours(1)).sinceLastAccess();
 * Retention configured = Retention.fromConfig(env.getConfiguration(), "visits.ttl", aWeek);
 * }</pre>
 */
public final class Retention implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Half the range of a long, so that adding a TTL to any real time cannot overflow. */
    private static final long LONGEST_TTL = Long.MAX_VALUE / 2;

    private static final Pattern TEXT =
            Pattern.compile("(.+?)\\s+(event-time|processing-time)(?:\\s+since-(write|access))?");

    /** What a TTL is measured by. */
    public enum Clock {
        /** Nothing expires. */
        NONE,
        /** The rows' timestamps and the watermark: a replay expires as the live run did. */
        EVENT_TIME,
        /** The machine's clock, which also runs while the job is stopped. */
        PROCESSING_TIME
    }

    /** What the TTL is measured by. */
    private final Clock clock;
    /** {@code Long.MAX_VALUE} if nothing expires. */
    private final long ttlMillis;
    /** Whether a read restarts the TTL. */
    private final boolean refreshesOnAccess;

    private Retention(Clock clock, long ttlMillis, boolean refreshesOnAccess) {
        this.clock = clock;
        this.ttlMillis = ttlMillis;
        this.refreshesOnAccess = refreshesOnAccess;
    }

    /** {@return a retention under which nothing expires} State then grows for as long as new keys come. */
    public static Retention forever() {
        return new Retention(Clock.NONE, Long.MAX_VALUE, false);
    }

    /**
     * Keeps a row for a span of event time. A row stamped {@code t} is seen by rows stamped up to and including
     * {@code t + ttl}. Only timestamps decide, so a replay gives the same answers as the live run. The rows need
     * timestamps and watermarks.
     *
     * @param ttl the time to live, in whole milliseconds
     * @return the retention, counted from a row's last write
     * @throws IllegalArgumentException if the TTL is not positive, is finer than a millisecond, or is too long to add
     *     to a timestamp
     */
    public static Retention eventTime(Duration ttl) {
        return new Retention(Clock.EVENT_TIME, checked(ttl, "event-time TTL"), false);
    }

    /**
     * Keeps a row for a span of the machine's clock. A row written when the clock reads {@code t} is gone once it reads
     * {@code t + ttl}. The clock runs on while the job is stopped, and a replay may give other answers than the live
     * run.
     *
     * @param ttl the time to live, in whole milliseconds
     * @return the retention, counted from a row's last write
     * @throws IllegalArgumentException if the TTL is not positive, is finer than a millisecond, or is too long to add
     *     to a timestamp
     */
    public static Retention processingTime(Duration ttl) {
        return new Retention(Clock.PROCESSING_TIME, checked(ttl, "processing-time TTL"), false);
    }

    /**
     * Reads a retention from text, in any letter case. The text is {@code forever}, or a duration followed by
     * {@code event-time} or {@code processing-time}, and optionally by {@code since-access} or {@code since-write},
     * which is the default.
     *
     * @param text such as {@code 1h event-time} or {@code 30min processing-time since-access}
     * @return the retention
     * @throws IllegalArgumentException if the text has another form, or its TTL is not positive or is too long
     */
    public static Retention parse(String text) {
        String words = text.strip().toLowerCase(Locale.ROOT);
        if (words.equals("forever")) {
            return forever();
        }
        Matcher parts = TEXT.matcher(words);
        if (!parts.matches()) {
            throw new IllegalArgumentException("\"" + text + "\" is not a retention; write \"forever\", or a TTL and"
                    + " its clock, such as \"1h event-time\" or \"30min processing-time since-access\"");
        }
        Duration ttl;
        try {
            ttl = TimeUtils.parseDuration(parts.group(1));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    "TTL \"" + parts.group(1) + "\" is not a positive duration such as 90s, 1h or 7d", e);
        }
        Retention retention = parts.group(2).equals("event-time") ? eventTime(ttl) : processingTime(ttl);
        return "access".equals(parts.group(3)) ? retention.sinceLastAccess() : retention;
    }

    /**
     * Reads a retention from a job's configuration, so that {@code flink run -Dvisits.ttl='2h event-time'} can set it.
     * Call it while the job is built, and pass the result to your function.
     *
     * @param config the configuration, such as {@code env.getConfiguration()}
     * @param key the name of the setting, whose value has the form that {@link #parse} reads
     * @param fallback the retention to use if the setting is absent
     * @return the configured retention, or the fallback
     * @throws IllegalArgumentException if the setting is not a valid retention; the message names the key
     */
    public static Retention fromConfig(ReadableConfig config, String key, Retention fallback) {
        try {
            return config.getOptional(ConfigOptions.key(key).stringType().noDefaultValue())
                    .map(Retention::parse)
                    .orElse(fallback);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Setting " + key + ": " + e.getMessage(), e);
        }
    }

    /**
     * Restarts the TTL whenever a row is read or matched. By default only a write does. Results then depend on the
     * order in which rows arrive.
     *
     * @return a new retention with the same clock and TTL
     * @throws IllegalStateException if this is {@link #forever()}, which has no TTL
     */
    public Retention sinceLastAccess() {
        if (clock == Clock.NONE) {
            throw new IllegalStateException("sinceLastAccess() needs a TTL; start from eventTime or processingTime");
        }
        return new Retention(clock, ttlMillis, true);
    }

    /** {@return what the TTL is measured by, or {@link Clock#NONE} if nothing expires} */
    public Clock clock() {
        return clock;
    }

    /** {@return the time to live, which is {@code Long.MAX_VALUE} milliseconds if nothing expires} */
    public Duration ttl() {
        return Duration.ofMillis(ttlMillis);
    }

    /** {@return whether a read or a match restarts the TTL, as set by {@link #sinceLastAccess()}} */
    public boolean refreshesOnAccess() {
        return refreshesOnAccess;
    }

    private static long checked(Duration ttl, String name) {
        long millis = Times.positiveMillis(Objects.requireNonNull(ttl, name), name);
        if (millis > LONGEST_TTL) {
            throw new IllegalArgumentException(name + " " + ttl + " overflows a timestamp; use Retention.forever()");
        }
        return millis;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Retention that
                && clock == that.clock
                && ttlMillis == that.ttlMillis
                && refreshesOnAccess == that.refreshesOnAccess;
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** {@return this retention as text that {@link #parse} reads, such as {@code 7d event-time}} */
    @Override
    public String toString() {
        if (clock == Clock.NONE) {
            return "forever";
        }
        return Times.span(ttlMillis)
                + (clock == Clock.EVENT_TIME ? " event-time" : " processing-time")
                + (refreshesOnAccess ? " since-access" : "");
    }
}

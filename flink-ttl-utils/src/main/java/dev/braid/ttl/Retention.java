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
 * How long a row is kept: for ever, or for a time to live (TTL) since it was last written or accessed. It may be
 * changed across a savepoint.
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

    private final Clock clock;
    private final long ttlMillis;
    private final boolean refreshesOnAccess;

    private Retention(Clock clock, long ttlMillis, boolean refreshesOnAccess) {
        this.clock = clock;
        this.ttlMillis = ttlMillis;
        this.refreshesOnAccess = refreshesOnAccess;
    }

    public static Retention forever() {
        return new Retention(Clock.NONE, Long.MAX_VALUE, false);
    }

    /** A row written at event time {@code t} is alive through {@code t + ttl}. */
    public static Retention eventTime(Duration ttl) {
        return new Retention(Clock.EVENT_TIME, checked(ttl, "event-time TTL"), false);
    }

    /** A row written when the clock reads {@code t} is gone once it reads {@code t + ttl}. */
    public static Retention processingTime(Duration ttl) {
        return new Retention(Clock.PROCESSING_TIME, checked(ttl, "processing-time TTL"), false);
    }

    /** Reads {@code forever}, or a TTL such as {@code 1h event-time} or {@code 30min processing-time since-access}. */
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

    /** The retention that a configuration gives under {@code key}, in the form of {@link #parse}, or the fallback. */
    public static Retention fromConfig(ReadableConfig config, String key, Retention fallback) {
        try {
            return config.getOptional(ConfigOptions.key(key).stringType().noDefaultValue())
                    .map(Retention::parse)
                    .orElse(fallback);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Setting " + key + ": " + e.getMessage(), e);
        }
    }

    /** Counts the TTL from a row's last read or match as well. Results then depend on the order of arrival. */
    public Retention sinceLastAccess() {
        if (clock == Clock.NONE) {
            throw new IllegalStateException("sinceLastAccess() needs a TTL; start from eventTime or processingTime");
        }
        return new Retention(clock, ttlMillis, true);
    }

    public Clock clock() {
        return clock;
    }

    /** The time to live; {@code Long.MAX_VALUE} milliseconds when nothing expires. */
    public Duration ttl() {
        return Duration.ofMillis(ttlMillis);
    }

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

    /** The form that {@link #parse} reads. */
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

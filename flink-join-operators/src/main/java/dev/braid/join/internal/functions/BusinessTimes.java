package dev.braid.join.internal.functions;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Reads the business time of a fact, and the "valid from" of a row, from the user's columns.
 *
 * @param lookBack how far a fact's business time may lie before its event time
 */
public record BusinessTimes<F, V>(KeySelector<F, ?> ofFacts, KeySelector<V, ?> ofRows, Duration lookBack)
        implements Serializable {
    private static final Instant FIRST = Instant.ofEpochMilli(Times.START);
    private static final Instant LAST = Instant.ofEpochMilli(Times.END - 1);

    public @Nullable Instant ofFact(F fact) throws Exception {
        Object time = ofFacts.getKey(fact);
        return time == null ? null : instantOf(time);
    }

    /** A row without a "valid from" has always been valid. */
    public Instant ofRow(V row) throws Exception {
        Object time = ofRows.getKey(row);
        return time == null ? FIRST : instantOf(time);
    }

    /** Rounds down, and clamps the far dates that stand for "always" and "never". */
    public static long millis(Instant time) {
        return (time.isBefore(FIRST) ? FIRST : time.isAfter(LAST) ? LAST : time).toEpochMilli();
    }

    /** Both columns have one type, so the zone that is chosen here changes no comparison between them. */
    @SuppressWarnings("JavaUtilDate") // It is the user's type.
    private static Instant instantOf(Object time) {
        if (time instanceof Instant instant) {
            return instant;
        } else if (time instanceof Long millis) {
            return Instant.ofEpochMilli(millis);
        } else if (time instanceof LocalDate date) {
            return date.atStartOfDay().toInstant(ZoneOffset.UTC);
        } else if (time instanceof LocalDateTime local) {
            return local.toInstant(ZoneOffset.UTC);
        } else if (time instanceof OffsetDateTime offset) {
            return offset.toInstant();
        } else if (time instanceof ZonedDateTime zoned) {
            return zoned.toInstant();
        } else if (time instanceof java.sql.Timestamp stamp) {
            return stamp.toInstant();
        } else if (time instanceof Date date) {
            return Instant.ofEpochMilli(date.getTime());
        }
        throw new JobStoppedException("validAt() was given the "
                + time.getClass().getSimpleName() + " " + JobStoppedException.quote(time)
                + " as a business time. Give an Instant, a LocalDate or another date and time of java.time, or a long"
                + " of epoch milliseconds");
    }
}

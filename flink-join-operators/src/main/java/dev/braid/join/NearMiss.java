package dev.braid.join;

import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * An unmatched row of a join that has {@link TimeBoundedJoin#explain}, with the reason and with the row of its key that
 * came nearest to being its partner in time. The predicate plays no part in choosing that row.
 *
 * @param row the unmatched row
 * @param time its event time
 * @param reason why it is unmatched
 * @param partner the other side's row that lay least far outside the bounds or, if some lay within them, the one of
 *     those that is nearest to {@code time}. The earlier of two wins. Null if none lay within the margin
 * @param partnerTime the partner's event time; null if there is none
 * @param outsideMillis negative by how much the partner was too early, or positive by how much it was too late. Zero if
 *     it lay within the bounds, or if there is none
 * @param <A> the unmatched side's rows
 * @param <B> the other side's rows
 */
public record NearMiss<A, B>(
        A row,
        long time,
        UnmatchedReason reason,
        @Nullable B partner,
        @Nullable Long partnerTime,
        long outsideMillis) {

    /**
     * Makes Flink's type for near misses, for a stream whose type has to be stated.
     *
     * @param rows the type of the unmatched rows
     * @param partners the type of the other side's rows
     * @param <A> the unmatched side's rows
     * @param <B> the other side's rows
     * @return the type
     */
    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    public static <A, B> TypeInformation<NearMiss<A, B>> type(TypeInformation<A> rows, TypeInformation<B> partners) {
        return Types.POJO(
                (Class<NearMiss<A, B>>) (Class<?>) NearMiss.class,
                Map.of(
                        "row",
                        rows,
                        "time",
                        Types.LONG,
                        "reason",
                        Types.ENUM(UnmatchedReason.class),
                        "partner",
                        partners,
                        "partnerTime",
                        Types.LONG,
                        "outsideMillis",
                        Types.LONG));
    }
}

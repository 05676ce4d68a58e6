package dev.braid.join.internal.search;

import dev.braid.common.JobStoppedException;
import java.io.Serializable;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The three selectors of {@code inRange}. */
record RangeColumns<F, V>(KeySelector<F, ?> value, KeySelector<V, ?> from, KeySelector<V, ?> until)
        implements Serializable {
    /** Null if the fact's value can lie in no range. */
    byte @Nullable [] valueOf(F fact) throws Exception {
        return RangeValues.encode(value.getKey(fact));
    }

    /** The {@linkplain RangeIds id} of the row's range. Bounds that make no range stop the job. */
    byte[] idOf(V row, byte[] holder, String uid) throws Exception {
        Object lower = from.getKey(row);
        Object upper = until.getKey(row);
        byte[] start = lower == null ? RangeIds.NO_START : RangeValues.encode(lower);
        byte[] end = upper == null ? RangeIds.NO_END : RangeValues.encode(upper);
        if (start == null || end == null) {
            throw refusal(row, uid, "has a bound that is NaN");
        } else if (Math.max(start.length, end.length) > RangeIds.LONGEST_BOUND) {
            throw refusal(row, uid, "has a bound of more than " + RangeIds.LONGEST_BOUND + " bytes");
        } else if (lower != null && upper != null && start[0] != end[0]) {
            throw refusal(
                    row,
                    uid,
                    "starts at " + RangeValues.nameOf(start[0]) + " and ends at " + RangeValues.nameOf(end[0]));
        } else if (RangeIds.isBefore(end, start)) {
            throw refusal(
                    row,
                    uid,
                    "starts at " + JobStoppedException.quote(String.valueOf(lower)) + ", after its end at "
                            + JobStoppedException.quote(String.valueOf(upper)));
        }
        return RangeIds.of(start, end, holder);
    }

    private JobStoppedException refusal(V row, String uid, String fault) {
        return new JobStoppedException("In \"" + uid + "\", the range of the table row "
                + JobStoppedException.quote(row)
                + " " + fault + ". Resume with the table's filter(…) to leave such rows out, or with its mapValues(…)"
                + " to mend them");
    }
}

package dev.braid.join.internal.functions;

import dev.braid.join.NearMiss;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/**
 * How the unmatched rows of one side, of type A, are to be explained.
 *
 * @param label "left" or "right"
 * @param margin how many milliseconds outside the bounds a partner is looked for, or {@link #OFF}
 */
public record UnmatchedSide<A, B>(String label, TypeInformation<A> rows, TypeInformation<B> partners, long margin)
        implements Serializable {
    public static final long OFF = -1;

    public boolean isExplained() {
        return margin != OFF;
    }

    public OutputTag<NearMiss<A, B>> output() {
        return new OutputTag<>("braid.nearMisses." + label, NearMiss.type(rows, partners));
    }
}

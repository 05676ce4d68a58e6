package dev.braid.view.internal;

import java.io.Serializable;

/**
 * Which rows of each group a top-N shows.
 *
 * @param insertsOnly no row is ever retracted, so one that is not among the first is never needed again
 */
public record Top<T>(long limit, Ordering<T> order, boolean ranked, boolean insertsOnly) implements Serializable {
    String describe() {
        return limit + " by " + order.describe() + (insertsOnly ? ", of inserts" : "");
    }
}

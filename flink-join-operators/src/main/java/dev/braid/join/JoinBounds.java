package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.ttl.spi.Expiry;
import java.io.Serializable;

/** The times, both ends included, at which the partners of one side's rows may lie. */
public sealed interface JoinBounds extends Serializable {
    long firstPartner(long time);

    long lastPartner(long time);

    /** The greatest time whose last partner is at or before a closed time that is neither the start nor the end. */
    long lastWithin(long closed);

    /** The same relation, as the other side sees it. */
    JoinBounds mirrored();

    /** How often rows are cleaned up, if nothing waits for it. */
    long slice();

    /** Stored with the state of some joins, so its wording is fixed. */
    String describe();

    /** Rows at or before the result can gain no partner. */
    default long settledThrough(long closed) {
        return closed == Times.START || closed == Times.END ? closed : lastWithin(closed);
    }

    /** Partners from {@code lower} through {@code upper} after the row. */
    record Interval(long lower, long upper) implements JoinBounds {
        @Override
        public long firstPartner(long time) {
            return Times.plus(time, lower);
        }

        @Override
        public long lastPartner(long time) {
            return Times.plus(time, upper);
        }

        @Override
        public long lastWithin(long closed) {
            return Times.minus(closed, upper);
        }

        @Override
        public JoinBounds mirrored() {
            return new Interval(Times.minus(0, upper), Times.minus(0, lower));
        }

        @Override
        public long slice() {
            return Expiry.sliceOf(lower, upper);
        }

        @Override
        public String describe() {
            return "bounds [" + Times.span(lower) + ", " + Times.span(upper) + "]";
        }
    }

    /** Partners in the row's tumbling window. The offset is within {@code [0, size)}. */
    record Window(long size, long offset) implements JoinBounds {
        @Override
        public long firstPartner(long time) {
            return Times.minus(time, into(time));
        }

        @Override
        public long lastPartner(long time) {
            return Times.plus(time, size - 1 - into(time));
        }

        @Override
        public long lastWithin(long closed) {
            return Times.minus(firstPartner(closed + 1), 1);
        }

        @Override
        public JoinBounds mirrored() {
            return this;
        }

        @Override
        public long slice() {
            return Expiry.sliceOf(size);
        }

        @Override
        public String describe() {
            return "windows of " + Times.span(size) + " offset by " + Times.span(offset);
        }

        private long into(long time) {
            return Math.floorMod(Math.floorMod(time, size) - offset, size);
        }
    }
}

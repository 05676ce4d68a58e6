package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinInput;
import dev.braid.join.JoinRuntime;
import dev.braid.join.JoinType;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.OutputTime;
import dev.braid.join.RichJoiner;
import dev.braid.join.RowBuffer;
import dev.braid.join.UnmatchedReason;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The interval join and the window join, which differ only in their bounds. An arriving row pairs with the other side's
 * rows within its bounds, and is then held for as long as a partner can come. A row that has paired is marked, and one
 * that expires unmarked is unmatched. If anything can ask why, a row that the predicate has refused is flagged.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class BoundedJoinFunction<K, L, R, O> extends KeyedJoinFunction<K, L, R, O> {
    private static final long serialVersionUID = 1L;

    /** The note of a row that has found a partner. */
    private static final long MATCHED = 1;

    /** The note of a row that has so far met only partners that the predicate refused. */
    private static final long REFUSED = 2;

    private final StreamJoinPlan<L, R, O> plan;
    private final JoinBounds ofLeftRows;
    private final OutputTime outputTime;
    private final UnmatchedSide<L, R> explainedLeft;
    private final UnmatchedSide<R, L> explainedRight;
    private transient Counter pairs;
    private transient Half<L, R> left;
    private transient Half<R, L> right;

    public BoundedJoinFunction(
            StreamJoinPlan<L, R, O> plan,
            JoinBounds ofLeftRows,
            OutputTime outputTime,
            UnmatchedSide<L, R> explainedLeft,
            UnmatchedSide<R, L> explainedRight) {
        this.explainedLeft = explainedLeft;
        this.explainedRight = explainedRight;
        this.plan = plan;
        this.ofLeftRows = ofLeftRows;
        this.outputTime = outputTime;
    }

    @Override
    protected void open(JoinRuntime<L, R, O> join) throws Exception {
        JoinType type = plan.type();
        boolean leftEnds = plan.oneToOne() || !type.emitsPairs();
        var ofLeft =
                new Role(type.emitsUnmatchedLeft(), type == JoinType.SEMI, leftEnds, outputTime == OutputTime.LEFT);
        var ofRight = new Role(type.emitsUnmatchedRight(), false, plan.oneToOne(), outputTime == OutputTime.RIGHT);
        Pairing<L, R> pairing = Pairing.of(join, plan);
        pairs = join.counter("pairs");
        right = new Half<>("right", join.right(), ofRight, ofLeftRows.mirrored(), pairing.mirrored());
        left = new Half<>("left", join.left(), ofLeft, ofLeftRows, pairing);
        left.explain(explainedLeft, join.left(), join.right());
        right.explain(explainedRight, join.right(), join.left());
    }

    @Override
    public void processElement1(L row, Context context, Collector<O> out) throws Exception {
        left.arrive(row, join().time(), right);
    }

    @Override
    public void processElement2(R row, Context context, Collector<O> out) throws Exception {
        right.arrive(row, join().time(), left);
    }

    @Override
    public void processKeyless1(L row, Collector<O> out) throws Exception {
        left.settleUnmatched(row, join().time(), UnmatchedReason.NULL_KEY);
    }

    @Override
    public void processKeyless2(R row, Collector<O> out) throws Exception {
        right.settleUnmatched(row, join().time(), UnmatchedReason.NULL_KEY);
    }

    @Override
    public long outputWatermark(long closed) {
        return Math.min(left.watermark(closed), right.watermark(closed));
    }

    /**
     * What a side's rows do.
     *
     * @param endsAtMatch its first partner settles a row, as on the left of a semi or anti join, or one to one
     * @param datesPairs a pair takes this side's time
     */
    private record Role(boolean emitsUnmatched, boolean emitsMatched, boolean endsAtMatch, boolean datesPairs) {
        boolean comesOutAlone() {
            return emitsUnmatched || emitsMatched;
        }
    }

    /** One side, with rows of type A and partners of type B. */
    private final class Half<A, B> implements RowBuffer.ExpiryListener<A> {
        private final Role role;
        private final JoinBounds bounds;
        private final Pairing<A, B> pairing;
        private final RowBuffer<A> rows;
        private final Counter matched;
        private final Counter unmatched;
        private @Nullable NearMissFinder<A, B> nearMisses;

        /** Whether anything can ask why a row is unmatched. Otherwise a flag would rewrite a page in vain. */
        private boolean tellsReasons;

        Half(String side, JoinInput<A> input, Role role, JoinBounds bounds, Pairing<A, B> pairing) throws Exception {
            this.role = role;
            this.bounds = bounds;
            this.pairing = pairing;
            matched = join().counter(side + ".rowsMatched");
            unmatched = join().counter(side + ".rowsUnmatched");
            rows = role.comesOutAlone() ? input.buffer(bounds, this) : input.buffer(bounds);
        }

        void explain(UnmatchedSide<A, B> side, JoinInput<A> own, JoinInput<B> other) throws Exception {
            if (role.comesOutAlone()) {
                nearMisses = NearMissFinder.open(join(), side, bounds, own, other, getRuntimeContext());
                tellsReasons = nearMisses != null || plan.joiner() instanceof RichJoiner<?, ?, ?>;
            }
        }

        @Override
        public void expired(A row, long time) throws Exception {
            settleUnmatched(row, time, UnmatchedReason.NO_PARTNER);
        }

        @Override
        public void expiredFlagged(A row, long time) throws Exception {
            settleUnmatched(row, time, UnmatchedReason.PREDICATE);
        }

        void arrive(A row, long time, Half<B, A> other) throws Exception {
            boolean waits = time > bounds.settledThrough(join().closedTime());
            // A row that its first partner would settle needs room only once it has found none.
            if (waits && !role.endsAtMatch && !join().isResumed() && plan.overflows(rows)) {
                return;
            }
            if (other.nearMisses != null && !join().isResumed()) {
                other.nearMisses.sawPartner(row, time);
            }
            if (!other.rows.scanOrPause(
                    bounds.firstPartner(time), bounds.lastPartner(time), held -> meet(row, time, held, other))) {
                return;
            }
            boolean refused = join().note() == REFUSED;
            if (join().note() == MATCHED) {
                settleMatched(row, time);
                if (waits && !role.endsAtMatch) {
                    rows.addCurrent(true);
                }
            } else if (!waits) {
                settleUnmatched(row, time, refused ? UnmatchedReason.PREDICATE : UnmatchedReason.NO_PARTNER);
            } else if (!role.endsAtMatch || !plan.overflows(rows)) {
                if (refused) {
                    rows.addCurrentFlagged();
                } else {
                    rows.addCurrent(false);
                }
            }
        }

        /** Returns whether the row looks for more partners. */
        private boolean meet(A row, long time, RowBuffer.Entry<B> held, Half<B, A> other) throws Exception {
            B partner = held.row();
            if (!pairing.matches(row, partner)) {
                if (tellsReasons && join().note() != MATCHED) {
                    join().setNote(REFUSED);
                }
                if (other.tellsReasons) {
                    held.flag();
                }
                return true;
            }
            join().setNote(MATCHED);
            long partnerTime = held.time();
            if (plan.type().emitsPairs()) {
                long stamp = role.datesPairs ? time : other.role.datesPairs ? partnerTime : Math.max(time, partnerTime);
                pairs.inc();
                pairing.emit(row, time, partner, partnerTime, stamp);
            }
            // Only a side that comes out alone is marked and counted: on another, a mark would rewrite a page in vain.
            if (other.role.comesOutAlone() && !held.isMarked()) {
                other.settleMatched(partner, partnerTime);
                held.mark();
            }
            if (other.role.endsAtMatch) {
                held.remove();
            }
            return !role.endsAtMatch;
        }

        private void settleMatched(A row, long time) throws Exception {
            if (role.comesOutAlone()) {
                matched.inc();
            }
            if (role.emitsMatched) {
                pairing.emit(row, time, null, Times.START, stampAlone(time));
            }
        }

        void settleUnmatched(A row, long time, UnmatchedReason reason) throws Exception {
            if (nearMisses != null) {
                nearMisses.sawUnmatched(row, time, reason);
            }
            if (role.comesOutAlone()) {
                unmatched.inc();
            }
            if (role.emitsUnmatched) {
                pairing.emitUnmatched(row, time, reason, stampAlone(time));
            }
        }

        private long stampAlone(long time) {
            return outputTime == OutputTime.DEADLINE ? bounds.deadline(time) : time;
        }

        /** Where a result takes the time of one of these rows, it may take that of any that is not yet settled. */
        long watermark(long closed) {
            boolean datesResults = (role.comesOutAlone() && outputTime != OutputTime.DEADLINE)
                    || (role.datesPairs && plan.type().emitsPairs());
            return datesResults ? bounds.settledThrough(closed) : closed;
        }
    }
}

package dev.braid.join.internal;

import dev.braid.join.JoinBounds;

import dev.braid.join.JoinType;

import dev.braid.join.OutputTime;
import dev.braid.join.internal.PendingProbes.Arrival;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.index.TimedRows.Verdict;

/**
 * The interval join and the window join, which differ only in their {@link JoinBounds}. An arriving row probes the other
 * side, and is then held for as long as a partner can come.
 */
public final class BoundedJoinLogic<L, R, O> implements OperatorLogic {
    private static final int MATCHED = 1;

    private final OperatorContext<O> context;
    private final JoinType type;
    private final boolean stampsDeadlines;
    private final KeyGroupCounter pairs;
    private final PendingProbes pending;
    private final Half<L, R> left;
    private final Half<R, L> right;
    private final PendingProbes.Lane<L> leftLane;
    private final PendingProbes.Lane<R> rightLane;

    public BoundedJoinLogic(
            OperatorContext<O> context, StreamJoinPlan<L, R, O> plan, JoinBounds bounds, OutputTime outputTime, boolean oneToOne)
            throws Exception {
        this.context = context;
        this.type = plan.type();
        this.stampsDeadlines = outputTime == OutputTime.DEADLINE;
        this.pairs = context.metrics().count("pairs");
        Pairing<L, R> pairing = Pairing.of(context, plan);
        boolean leftEnds = oneToOne || !type.emitsPairs();
        Role ofLeft = new Role(type.emitsUnmatchedLeft(), type == JoinType.SEMI, leftEnds, outputTime == OutputTime.LEFT);
        Role ofRight = new Role(type.emitsUnmatchedRight(), false, oneToOne, outputTime == OutputTime.RIGHT);
        left = new Half<>(plan.left(), plan.rules(), ofLeft, bounds, pairing);
        right = new Half<>(plan.right(), plan.rules(), ofRight, bounds.mirrored(), pairing.mirrored());
        context.waits().forTime(() -> left.undecided() + right.undecided(), "rows that may be unmatched");
        pending = new PendingProbes(context);
        leftLane = pending.lane(left.held.rows, (row, budget) -> left.join(row, right, budget));
        rightLane = pending.lane(right.held.rows, (row, budget) -> right.join(row, left, budget));
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<L> ofLeft = (key, row, time) -> left.accept(key, row, time, leftLane);
        RowReceiver<R> ofRight = (key, row, time) -> right.accept(key, row, time, rightLane);
        return input == 0 ? ofLeft : ofRight;
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return pending.advance(budget, this::expire);
    }

    /** A side whose expiry gives results goes first, so that the watermark does not wait for mere clean-up. */
    private boolean expire(long closed, WorkBudget budget) throws Exception {
        left.retire(closed);
        right.retire(closed);
        return right.role.emitsUnmatched
                ? right.expire(closed, budget) && left.expire(closed, budget)
                : left.expire(closed, budget) && right.expire(closed, budget);
    }

    @Override
    public long watermark() {
        long closed = pending.closed();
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
    private final class Half<A, B> {
        private final Role role;
        private final JoinBounds bounds;
        private final Pairing<A, B> pairing;
        private final HeldSide<A> held;
        private final KeyGroupCounter matched;
        private final KeyGroupCounter unmatched;

        /** Rows through this time match no more, even if clean-up has yet to come and a restore widens the bounds. */
        private final KeyGroupCounter retired;

        private long retiredInAllGroups = Times.START;

        Half(JoinSide<A> side, HeldSide.Rules rules, Role role, JoinBounds bounds, Pairing<A, B> pairing) throws Exception {
            this.role = role;
            this.bounds = bounds;
            this.pairing = pairing;
            held = new HeldSide<>(context, side, rules, this::expired);
            matched = held.metrics.count("rowsMatched");
            unmatched = held.metrics.count("rowsUnmatched");
            retired = context.time().stored(side.label() + ".retired");
            context.growth().watch(held.rows.state()::rowsHeld);
        }

        void accept(Key key, A row, long time, PendingProbes.Lane<A> lane) throws Exception {
            held.late.requireTime(time);
            int group = context.storage().groups().of(key);
            if (held.turnsAwayLate(group, row, time)) {
                return;
            }
            if (key.isNull()) {
                settleUnmatched(key, row, time);
            } else {
                lane.accept(key, group, row, time);
            }
        }

        boolean join(Arrival<A> arrival, Half<B, A> other, WorkBudget budget) throws Exception {
            Key key = arrival.key();
            int group = arrival.group();
            long time = arrival.time();
            long settled = bounds.settledThrough(arrival.closed());
            boolean waits = time > settled;
            // A row that its first partner would settle needs room only once it has found none.
            if (waits
                    && !role.endsAtMatch
                    && !pending.bookmark.isSet(group)
                    && held.turnsAwayOverflow(key, arrival.row(), time, settled)) {
                return true;
            }
            long first = Math.max(bounds.firstPartner(time), Times.plus(other.retired.get(group), 1));
            if (!other.held.rows.scan(
                    key,
                    first,
                    bounds.lastPartner(time),
                    budget,
                    pending.bookmark,
                    (same, stored) -> meet(arrival, stored, other))) {
                return false;
            }
            if (pending.note.get(group) == MATCHED) {
                settleMatched(key, group, arrival.row(), time);
                if (waits && !role.endsAtMatch) {
                    held.store(key, time, MATCHED, 0, arrival.bytes());
                }
            } else if (!waits) {
                settleUnmatched(key, arrival.row(), time);
            } else if (!role.endsAtMatch || !held.turnsAwayOverflow(key, arrival.row(), time, settled)) {
                held.store(key, time, 0, 0, arrival.bytes());
            }
            return true;
        }

        private Verdict meet(Arrival<A> arrival, Cursor<B> stored, Half<B, A> other) throws Exception {
            Key key = arrival.key();
            B partner = stored.row();
            if (!pairing.matches(key, arrival.row(), partner)) {
                return Verdict.KEEP;
            }
            int group = arrival.group();
            pending.note.set(group, MATCHED);
            long time = arrival.time();
            long partnerTime = stored.order();
            if (type.emitsPairs()) {
                long later = Math.max(time, partnerTime);
                long stamp = role.datesPairs ? time : other.role.datesPairs ? partnerTime : later;
                pairs.add(group, 1);
                pairing.emit(key, arrival.row(), time, partner, partnerTime, stamp);
            }
            if (other.role.comesOutAlone() && stored.flags() != MATCHED) {
                other.settleMatched(key, group, partner, partnerTime);
                stored.setFlags(MATCHED);
            }
            if (other.role.endsAtMatch) {
                return role.endsAtMatch ? Verdict.REMOVE_AND_STOP : Verdict.REMOVE;
            }
            return role.endsAtMatch ? Verdict.STOP : Verdict.KEEP;
        }

        private void expired(Key key, Cursor<A> row) throws Exception {
            if (role.comesOutAlone() && row.flags() != MATCHED) {
                settleUnmatched(key, row.row(), row.order());
            }
        }

        /** Only a side that comes out alone is counted: on another, remembering a match would rewrite its page. */
        private void settleMatched(Key key, int group, A row, long time) throws Exception {
            if (role.comesOutAlone()) {
                matched.add(group, 1);
                if (role.emitsMatched) {
                    pairing.emit(key, row, time, null, Times.START, stampAlone(time));
                }
            }
        }

        private void settleUnmatched(Key key, A row, long time) throws Exception {
            if (role.comesOutAlone()) {
                unmatched.add(context.storage().groups().of(key), 1);
                if (role.emitsUnmatched) {
                    pairing.emit(key, row, time, null, Times.START, stampAlone(time));
                }
            }
        }

        private long stampAlone(long time) {
            return stampsDeadlines ? Math.max(time, Math.min(bounds.lastPartner(time), Times.END - 1)) : time;
        }

        /** A side that emits unmatched rows needs none of this: the watermark waits for each row that it holds. */
        void retire(long closed) {
            long through = Math.min(closed, bounds.settledThrough(closed));
            if (!role.emitsUnmatched && through > retiredInAllGroups) {
                retiredInAllGroups = through;
                retired.raise(through);
            }
        }

        boolean expire(long closed, WorkBudget budget) throws Exception {
            long settled = bounds.settledThrough(closed);
            return held.expire(role.emitsUnmatched ? settled : Times.floor(settled, bounds.slice()), budget);
        }

        /** At least the rows whose results wait for time to close. */
        long undecided() {
            return role.emitsUnmatched ? held.rows.state().rowsHeld() : 0;
        }

        long watermark(long closed) {
            long watermark = closed;
            if ((role.datesPairs && type.emitsPairs()) || (role.comesOutAlone() && !stampsDeadlines)) {
                watermark = Math.min(watermark, bounds.settledThrough(closed));
            }
            long oldest = held.rows.earliest();
            if (role.emitsUnmatched && oldest != Times.END) {
                watermark = Math.min(watermark, Times.minus(stampAlone(oldest), 1));
            }
            return watermark;
        }
    }
}

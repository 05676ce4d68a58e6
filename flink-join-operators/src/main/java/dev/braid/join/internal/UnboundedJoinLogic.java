package dev.braid.join.internal;

import dev.braid.join.internal.PendingProbes.Arrival;
import dev.braid.common.JobStoppedException;
import dev.braid.ttl.Retention;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.ttl.spi.Expiry;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.index.TimedRows.Verdict;
import java.util.ArrayList;
import java.util.List;

/**
 * The unbounded join. Rows are held in order of their stamp, and each one's mark is its event time less that stamp.
 * Whether a row is alive is decided from its stamp at each probe, never from whether clean-up has run.
 */
public final class UnboundedJoinLogic<L, R, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final KeyGroupCounter pairs;
    private final boolean needsTimes;
    private final boolean oneToOne;
    private final PendingProbes pending;
    private final Half<L, R> left;
    private final Half<R, L> right;
    private final PendingProbes.Lane<L> leftLane;
    private final PendingProbes.Lane<R> rightLane;

    public UnboundedJoinLogic(
            OperatorContext<O> context, StreamJoinPlan<L, R, O> plan, Retention ofLeft, Retention ofRight, boolean oneToOne)
            throws Exception {
        this.context = context;
        this.pairs = context.metrics().count("pairs");
        this.oneToOne = oneToOne;
        this.pending = new PendingProbes(context);
        Pairing<L, R> pairing = Pairing.of(context, plan);
        left = new Half<>(plan.left(), plan.rules(), ofLeft, pairing);
        right = new Half<>(plan.right(), plan.rules(), ofRight, pairing.mirrored());
        leftLane = pending.lane(left.held.rows, (row, budget) -> left.join(row, right, budget));
        rightLane = pending.lane(right.held.rows, (row, budget) -> right.join(row, left, budget));
        needsTimes = left.expiry.byEventTime() || right.expiry.byEventTime();
        if (!needsTimes) {
            context.time().resumeAfterEnd();
        }
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<L> ofLeft = (key, row, time) -> left.accept(key, row, time, leftLane);
        RowReceiver<R> ofRight = (key, row, time) -> right.accept(key, row, time, rightLane);
        return input == 0 ? ofLeft : ofRight;
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return pending.advance(budget, (closed, same) -> left.expire(closed, budget) && right.expire(closed, budget));
    }

    @Override
    public long watermark() {
        return pending.closed();
    }

    private record Refreshed(long time, RowBytes row) {}

    /** One side, with rows of type A and partners of type B. */
    private final class Half<A, B> {
        private final Expiry expiry;
        private final Pairing<A, B> pairing;
        private final HeldSide<A> held;
        /** Partners that the current turn has taken out of the other side, to put back under a new stamp. */
        private final List<Refreshed> refreshed = new ArrayList<>();

        private boolean foundPartner;

        Half(JoinSide<A> side, HeldSide.Rules rules, Retention retention, Pairing<A, B> pairing) throws Exception {
            this.expiry = new Expiry(context, retention);
            this.pairing = pairing;
            held = new HeldSide<>(context, side, rules, (key, row) -> {});
            if (expiry.restamps(expiry.takeOver(side.label()))) {
                if (pending.bookmark.isSetInAnyGroup()) {
                    throw refusal(
                            side,
                            retention,
                            "the snapshot was taken while a row was being paired with very many. Run on with the old"
                                    + " retention until rowsWaiting is zero, and take another savepoint");
                }
                held.rows.retime(expiry::stamp);
            }
            if (expiry.byEventTime() && held.rows.earliest() == Times.START) {
                throw refusal(
                        side,
                        retention,
                        "some were stored without a timestamp, and would expire at once. Use a processing-time TTL"
                                + " until they are gone, or give the operator a new uid to start it empty");
            }
            if (expiry.byEventTime()) {
                context.growth().watch(held.rows.state()::rowsHeld);
            }
        }

        private IllegalStateException refusal(JoinSide<A> side, Retention retention, String reason) {
            return new JobStoppedException("Cannot restore the " + side.label() + " rows of \"" + context.uid()
                    + "\" under the retention \"" + retention + "\": " + reason);
        }

        void accept(Key key, A row, long time, PendingProbes.Lane<A> lane) throws Exception {
            if (needsTimes || time == Times.END) {
                held.late.requireTime(time);
            }
            int group = context.storage().groups().of(key);
            if (!held.turnsAwayLate(group, row, time) && !key.isNull()) {
                lane.accept(key, group, row, time);
            }
        }

        /** The backlog's note is how far the latest partner so far lies after the row. */
        boolean join(Arrival<A> arrival, Half<B, A> other, WorkBudget budget) throws Exception {
            Key key = arrival.key();
            long time = arrival.time();
            if (needsTimes) {
                // Again, because the row may have waited through a change of retention.
                held.late.requireTime(time);
            }
            if (!oneToOne && !pending.bookmark.isSet(arrival.group()) && overflows(arrival)) {
                return true;
            }
            foundPartner = false;
            long newStamp = other.expiry.refreshesOnAccess() ? other.expiry.stamp(time) : Times.START;
            boolean done = other.held.rows.scan(
                    key,
                    other.expiry.oldestAlive(time),
                    Times.END,
                    budget,
                    pending.bookmark,
                    (same, stored) -> meet(arrival, stored, newStamp, budget));
            for (Refreshed partner : refreshed) {
                other.store(key, newStamp, partner.time(), partner.row());
            }
            refreshed.clear();
            if (done && !(oneToOne && (foundPartner || overflows(arrival)))) {
                long accessed = expiry.refreshesOnAccess() ? time + pending.note.get(arrival.group()) : time;
                store(key, expiry.stamp(accessed), time, arrival.bytes());
            }
            return done;
        }

        private boolean overflows(Arrival<A> arrival) throws Exception {
            return held.turnsAwayOverflow(
                    arrival.key(), arrival.row(), arrival.time(), expiry.deadThrough(arrival.closed()));
        }

        private Verdict meet(Arrival<A> arrival, Cursor<B> stored, long newStamp, WorkBudget budget) throws Exception {
            if (!pair(arrival, stored)) {
                return Verdict.KEEP;
            }
            foundPartner = true;
            if (oneToOne) {
                return Verdict.REMOVE_AND_STOP;
            } else if (stored.order() >= newStamp) {
                return Verdict.KEEP;
            }
            RowBytes copy = stored.rowBytes();
            budget.copied(copy.length());
            refreshed.add(new Refreshed(stored.order() + stored.mark(), copy));
            return Verdict.REMOVE;
        }

        /** The stored row is alive for the arriving one. In event time, the arriving one must be alive for it too. */
        private boolean pair(Arrival<A> arrival, Cursor<B> stored) throws Exception {
            long time = arrival.time();
            long partnerTime = stored.order() + stored.mark();
            if (expiry.byEventTime() && time < expiry.oldestAlive(partnerTime)) {
                return false;
            }
            B partner = stored.row();
            if (!pairing.matches(arrival.key(), arrival.row(), partner)) {
                return false;
            }
            int group = arrival.group();
            long later = Math.max(time, partnerTime);
            if (expiry.byEventTime()) {
                pending.note.set(group, Math.max(pending.note.get(group), later - time));
            }
            pairs.add(group, 1);
            boolean unstamped = later == Times.START;
            long stamp = unstamped ? later : Math.max(later, Times.plus(arrival.closed(), 1));
            pairing.emit(arrival.key(), arrival.row(), time, partner, partnerTime, stamp);
            return true;
        }

        private void store(Key key, long stamp, long time, RowBytes row) throws Exception {
            held.store(key, stamp, 0, time - stamp, row);
            expiry.wakeFor(stamp);
        }

        boolean expire(long closed, WorkBudget budget) throws Exception {
            boolean nothingCanCome = needsTimes && closed == Times.END;
            boolean done = held.expire(nothingCanCome ? Times.END : expiry.cleanThrough(closed), budget);
            if (done) {
                expiry.wakeFor(held.rows.earliest());
            }
            return done;
        }
    }
}

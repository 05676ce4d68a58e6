package dev.braid.join.internal;

import dev.braid.join.JoinType;

import dev.braid.join.OutputTime;
import dev.braid.join.internal.Backlog.Arrival;
import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Logic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.index.Chunk;
import dev.braid.engine.index.TimedRows.Verdict;

/**
 * The interval join and the window join, which differ only in their {@link Reach}. An arriving row probes the other
 * side, and is then held for as long as a partner can come.
 */
public final class BoundedJoinLogic<L, R, O> implements Logic {
    private static final int MATCHED = 1;

    private final Core<O> core;
    private final JoinType type;
    private final boolean stampsDeadlines;
    private final Column pairs;
    private final Backlog backlog;
    private final Half<L, R> left;
    private final Half<R, L> right;
    private final Backlog.Lane<L> leftLane;
    private final Backlog.Lane<R> rightLane;

    public BoundedJoinLogic(
            Core<O> core, StreamJoinPlan<L, R, O> plan, Reach reach, OutputTime outputTime, boolean oneToOne)
            throws Exception {
        this.core = core;
        this.type = plan.type();
        this.stampsDeadlines = outputTime == OutputTime.DEADLINE;
        this.pairs = core.meters().count("pairs");
        Pairing<L, R> pairing = Pairing.of(core, plan);
        boolean leftEnds = oneToOne || !type.emitsPairs();
        Role ofLeft = new Role(type.emitsUnmatchedLeft(), type == JoinType.SEMI, leftEnds, outputTime == OutputTime.LEFT);
        Role ofRight = new Role(type.emitsUnmatchedRight(), false, oneToOne, outputTime == OutputTime.RIGHT);
        left = new Half<>(plan.left(), plan.rules(), ofLeft, reach, pairing);
        right = new Half<>(plan.right(), plan.rules(), ofRight, reach.mirrored(), pairing.mirrored());
        core.waits().forTime(() -> left.undecided() + right.undecided(), "rows that may be unmatched");
        backlog = new Backlog(core);
        leftLane = backlog.lane(left.held.rows, (row, chunk) -> left.join(row, right, chunk));
        rightLane = backlog.lane(right.held.rows, (row, chunk) -> right.join(row, left, chunk));
    }

    @Override
    public Inlet<?> inlet(int input) {
        Inlet<L> ofLeft = (key, row, time) -> left.accept(key, row, time, leftLane);
        Inlet<R> ofRight = (key, row, time) -> right.accept(key, row, time, rightLane);
        return input == 0 ? ofLeft : ofRight;
    }

    @Override
    public boolean advance(Chunk chunk) throws Exception {
        return backlog.advance(chunk, this::expire);
    }

    /** A side whose expiry gives results goes first, so that the watermark does not wait for mere clean-up. */
    private boolean expire(long closed, Chunk chunk) throws Exception {
        left.retire(closed);
        right.retire(closed);
        return right.role.emitsUnmatched
                ? right.expire(closed, chunk) && left.expire(closed, chunk)
                : left.expire(closed, chunk) && right.expire(closed, chunk);
    }

    @Override
    public long watermark() {
        long closed = backlog.closed();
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
        private final Reach reach;
        private final Pairing<A, B> pairing;
        private final HeldSide<A> held;
        private final Column matched;
        private final Column unmatched;

        /** Rows through this time match no more, even if clean-up has yet to come and a restore widens the bounds. */
        private final Column retired;

        private long retiredInAllGroups = Times.START;

        Half(Side<A> side, HeldSide.Rules rules, Role role, Reach reach, Pairing<A, B> pairing) throws Exception {
            this.role = role;
            this.reach = reach;
            this.pairing = pairing;
            held = new HeldSide<>(core, side, rules, this::expired);
            matched = held.meters.count("rowsMatched");
            unmatched = held.meters.count("rowsUnmatched");
            retired = core.time().stored(side.label() + ".retired");
            core.growth().watch(held.rows.shelf()::rowsHeld);
        }

        void accept(Key key, A row, long time, Backlog.Lane<A> lane) throws Exception {
            held.late.requireTime(time);
            int group = core.storage().groups().of(key);
            if (held.turnsAwayLate(group, row, time)) {
                return;
            }
            if (key.isNull()) {
                settleUnmatched(key, row, time);
            } else {
                lane.accept(key, group, row, time);
            }
        }

        boolean join(Arrival<A> arrival, Half<B, A> other, Chunk chunk) throws Exception {
            Key key = arrival.key();
            int group = arrival.group();
            long time = arrival.time();
            long settled = reach.settledThrough(arrival.closed());
            boolean waits = time > settled;
            // A row that its first partner would settle needs room only once it has found none.
            if (waits
                    && !role.endsAtMatch
                    && !backlog.bookmark.isSet(group)
                    && held.turnsAwayOverflow(key, arrival.row(), time, settled)) {
                return true;
            }
            long first = Math.max(reach.firstPartner(time), Times.plus(other.retired.get(group), 1));
            if (!other.held.rows.scan(
                    key,
                    first,
                    reach.lastPartner(time),
                    chunk,
                    backlog.bookmark,
                    (same, stored) -> meet(arrival, stored, other))) {
                return false;
            }
            if (backlog.note.get(group) == MATCHED) {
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
            backlog.note.set(group, MATCHED);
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
                unmatched.add(core.storage().groups().of(key), 1);
                if (role.emitsUnmatched) {
                    pairing.emit(key, row, time, null, Times.START, stampAlone(time));
                }
            }
        }

        private long stampAlone(long time) {
            return stampsDeadlines ? Math.max(time, Math.min(reach.lastPartner(time), Times.END - 1)) : time;
        }

        /** A side that emits unmatched rows needs none of this: the watermark waits for each row that it holds. */
        void retire(long closed) {
            long through = Math.min(closed, reach.settledThrough(closed));
            if (!role.emitsUnmatched && through > retiredInAllGroups) {
                retiredInAllGroups = through;
                retired.raise(through);
            }
        }

        boolean expire(long closed, Chunk chunk) throws Exception {
            long settled = reach.settledThrough(closed);
            return held.expire(role.emitsUnmatched ? settled : Times.floor(settled, reach.slice()), chunk);
        }

        /** At least the rows whose results wait for time to close. */
        long undecided() {
            return role.emitsUnmatched ? held.rows.shelf().rowsHeld() : 0;
        }

        long watermark(long closed) {
            long watermark = closed;
            if ((role.datesPairs && type.emitsPairs()) || (role.comesOutAlone() && !stampsDeadlines)) {
                watermark = Math.min(watermark, reach.settledThrough(closed));
            }
            long oldest = held.rows.earliest();
            if (role.emitsUnmatched && oldest != Times.END) {
                watermark = Math.min(watermark, Times.minus(stampAlone(oldest), 1));
            }
            return watermark;
        }
    }
}

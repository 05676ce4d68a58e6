package dev.braid.join.internal;

import dev.braid.join.OutputTime;
import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.core.Expiry;
import dev.braid.ttl.internal.core.Logic;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.pages.Column;
import dev.braid.ttl.internal.pages.Cursor;
import dev.braid.ttl.internal.pages.RowBytes;
import dev.braid.ttl.internal.rows.Chunk;
import dev.braid.ttl.internal.rows.TimedRows.Verdict;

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
    private final Half<L, R> left;
    private final Half<R, L> right;

    public BoundedJoinLogic(Core<O> core, StreamJoinPlan<L, R, O> plan, Reach reach, OutputTime outputTime)
            throws Exception {
        this.core = core;
        this.type = plan.type();
        this.stampsDeadlines = outputTime == OutputTime.DEADLINE;
        this.pairs = core.meters().count("pairs");
        Pairing<L, R> pairing = Pairing.of(core, plan);
        Role ofLeft = new Role(type.emitsUnmatchedLeft, !type.emitsPairs, outputTime == OutputTime.LEFT);
        Role ofRight = new Role(type.emitsUnmatchedRight, false, outputTime == OutputTime.RIGHT);
        left = new Half<>(plan.left(), plan.rules(), ofLeft, reach, pairing);
        right = new Half<>(plan.right(), plan.rules(), ofRight, reach.mirrored(), pairing.mirrored());
    }

    @Override
    public Inlet<?> inlet(int input) {
        Inlet<L> ofLeft = (key, row, time) -> left.accept(key, row, time, right);
        Inlet<R> ofRight = (key, row, time) -> right.accept(key, row, time, left);
        return input == 0 ? ofLeft : ofRight;
    }

    /** A side whose expiry gives results goes first, so that the watermark does not wait for mere clean-up. */
    @Override
    public boolean advance(Chunk chunk) throws Exception {
        left.retire();
        right.retire();
        return right.role.emitsUnmatched
                ? right.expire(chunk) && left.expire(chunk)
                : left.expire(chunk) && right.expire(chunk);
    }

    @Override
    public long watermark() {
        return Math.min(left.watermark(), right.watermark());
    }

    /**
     * What a side's rows do.
     *
     * @param endsAtMatch its first partner settles a row, as on the left of a semi or anti join
     * @param datesPairs a pair takes this side's time
     */
    private record Role(boolean emitsUnmatched, boolean endsAtMatch, boolean datesPairs) {
        boolean comesOutAlone() {
            return emitsUnmatched || endsAtMatch;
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
        private boolean foundPartner;

        Half(Side<A> side, HeldSide.Rules rules, Role role, Reach reach, Pairing<A, B> pairing) throws Exception {
            this.role = role;
            this.reach = reach;
            this.pairing = pairing;
            held = new HeldSide<>(core, side, rules, this::expired);
            matched = held.meters.count("rowsMatched");
            unmatched = held.meters.count("rowsUnmatched");
            retired = core.storage().ledger().column(side.label() + ".retired", Times.START);
            core.growth().watch(held.rows.shelf()::rowsHeld);
        }

        void accept(Key key, A row, long time, Half<B, A> other) throws Exception {
            held.late.requireTime(time);
            int group = core.storage().groups().of(key);
            if (held.turnsAwayLate(group, row, time)) {
                return;
            }
            if (key.isNull()) {
                settleUnmatched(key, row, time);
                return;
            }
            long settled = reach.settledThrough(core.time().through(group));
            boolean waits = time > settled;
            if (waits && held.hasCap() && held.turnsAwayOverflow(key, row, time, settled)) {
                return;
            }
            // Encoded first: once the row is part of a result, whatever is downstream may change it.
            RowBytes bytes = waits ? held.rows.shelf().encode(row) : null;
            probe(key, group, row, time, other);
            if (foundPartner) {
                settleMatched(key, group, row, time);
            }
            if (bytes != null && !(foundPartner && role.endsAtMatch)) {
                held.store(key, time, foundPartner ? MATCHED : 0, 0, bytes);
            } else if (!foundPartner) {
                settleUnmatched(key, row, time);
            }
        }

        private void probe(Key key, int group, A row, long time, Half<B, A> other) throws Exception {
            foundPartner = false;
            long first = Math.max(reach.firstPartner(time), Times.plus(other.retired.get(group), 1));
            other.held.rows.scan(key, first, reach.lastPartner(time), (same, stored) -> {
                B partner = stored.row();
                if (!pairing.matches(key, row, partner)) {
                    return Verdict.KEEP;
                }
                foundPartner = true;
                long partnerTime = stored.order();
                if (type.emitsPairs) {
                    long later = Math.max(time, partnerTime);
                    long stamp = role.datesPairs ? time : other.role.datesPairs ? partnerTime : later;
                    pairs.add(group, 1);
                    pairing.emit(key, row, time, partner, partnerTime, stamp);
                }
                if (other.role.comesOutAlone() && stored.flags() != MATCHED) {
                    other.settleMatched(key, group, partner, partnerTime);
                    if (other.role.endsAtMatch) {
                        return Verdict.REMOVE;
                    }
                    stored.setFlags(MATCHED);
                }
                return role.endsAtMatch ? Verdict.STOP : Verdict.KEEP;
            });
        }

        private void expired(Key key, Cursor<A> row) throws Exception {
            if (row.flags() != MATCHED && role.comesOutAlone()) {
                settleUnmatched(key, row.row(), row.order());
            }
        }

        /** Only a side that comes out alone is counted: on another, remembering a match would rewrite its page. */
        private void settleMatched(Key key, int group, A row, long time) throws Exception {
            if (role.comesOutAlone()) {
                matched.add(group, 1);
                if (!role.emitsUnmatched) {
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
        void retire() {
            long closed = core.time().through();
            long through = Math.min(closed, reach.settledThrough(closed));
            if (!role.emitsUnmatched && through > retiredInAllGroups) {
                retiredInAllGroups = through;
                retired.raise(through);
            }
        }

        boolean expire(Chunk chunk) throws Exception {
            long settled = reach.settledThrough(core.time().through());
            return held.expire(
                    role.emitsUnmatched ? settled : Times.floor(settled, Expiry.sliceOf(reach.span())), chunk);
        }

        long watermark() {
            long closed = core.time().through();
            long watermark = closed;
            if ((role.datesPairs && type.emitsPairs) || (role.comesOutAlone() && !stampsDeadlines)) {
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

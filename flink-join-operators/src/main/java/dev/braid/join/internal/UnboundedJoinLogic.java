package dev.braid.join.internal;

import dev.braid.ttl.Retention;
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
import java.util.ArrayList;
import java.util.List;

/**
 * The unbounded join. Rows are held in order of their stamp, and each one's mark is its event time less that stamp.
 * Whether a row is alive is decided from its stamp at each probe, never from whether clean-up has run.
 */
public final class UnboundedJoinLogic<L, R, O> implements Logic {
    /** Rows that a probe refreshes wait on the heap for their new stamp, this many bytes at a time. */
    private static final int REFRESH_BYTES = 256 * 1024;

    private final Core<O> core;
    private final Column pairs;
    private final boolean needsTimes;
    private final Half<L, R> left;
    private final Half<R, L> right;

    public UnboundedJoinLogic(Core<O> core, StreamJoinPlan<L, R, O> plan, Retention ofLeft, Retention ofRight)
            throws Exception {
        this.core = core;
        this.pairs = core.meters().count("pairs");
        Pairing<L, R> pairing = Pairing.of(core, plan);
        left = new Half<>(plan.left(), plan.rules(), ofLeft, pairing);
        right = new Half<>(plan.right(), plan.rules(), ofRight, pairing.mirrored());
        needsTimes = left.expiry.byEventTime() || right.expiry.byEventTime();
        if (!needsTimes) {
            core.time().resumeAfterEnd();
        }
    }

    @Override
    public Inlet<?> inlet(int input) {
        Inlet<L> ofLeft = (key, row, time) -> left.accept(key, row, time, right);
        Inlet<R> ofRight = (key, row, time) -> right.accept(key, row, time, left);
        return input == 0 ? ofLeft : ofRight;
    }

    @Override
    public boolean advance(Chunk chunk) throws Exception {
        return left.expire(chunk) && right.expire(chunk);
    }

    @Override
    public long watermark() {
        return core.time().through();
    }

    private record Refreshed(long time, RowBytes row) {}

    /** One side, with rows of type A and partners of type B. */
    private final class Half<A, B> {
        private final Expiry expiry;
        private final Pairing<A, B> pairing;
        private final HeldSide<A> held;
        private final List<Refreshed> refreshed = new ArrayList<>();
        private int refreshedBytes;
        private long newestStamp;

        Half(Side<A> side, HeldSide.Rules rules, Retention retention, Pairing<A, B> pairing) throws Exception {
            this.expiry = new Expiry(core, retention);
            this.pairing = pairing;
            held = new HeldSide<>(core, side, rules, (key, row) -> {});
            if (expiry.changesStamps(side.label(), true)) {
                held.rows.retime(expiry::stamp);
            }
            if (expiry.byEventTime()) {
                core.growth().watch(held.rows.shelf()::rowsHeld);
            }
        }

        void accept(Key key, A row, long time, Half<B, A> other) throws Exception {
            if (needsTimes || time == Times.END) {
                held.late.requireTime(time);
            }
            int group = core.storage().groups().of(key);
            if (held.turnsAwayLate(group, row, time) || key.isNull()) {
                return;
            }
            if (held.hasCap()
                    && held.turnsAwayOverflow(
                            key, row, time, expiry.deadThrough(core.time().through(group)))) {
                return;
            }
            RowBytes bytes = held.rows.shelf().encode(row);
            newestStamp = expiry.stamp(time);
            long oldest = other.expiry.oldestAlive(time);
            long stamp = other.expiry.stamp(time);
            long unchangedFrom = other.expiry.refreshesOnAccess() ? stamp : oldest;
            other.held.rows.scan(key, unchangedFrom, Times.END, (same, stored) -> {
                pair(key, row, time, stored);
                return Verdict.KEEP;
            });
            if (oldest < unchangedFrom) {
                pairAndRefresh(key, row, time, other, oldest, stamp);
            }
            store(key, expiry.refreshesOnAccess() ? newestStamp : expiry.stamp(time), time, bytes);
        }

        /** Partners move from before the stamp to it, out of the range that is being scanned. */
        private void pairAndRefresh(Key key, A row, long time, Half<B, A> other, long oldest, long stamp)
                throws Exception {
            do {
                refreshedBytes = 0;
                other.held.rows.scan(key, oldest, stamp - 1, (same, stored) -> {
                    if (refreshedBytes >= REFRESH_BYTES) {
                        return Verdict.STOP;
                    }
                    if (!pair(key, row, time, stored)) {
                        return Verdict.KEEP;
                    }
                    RowBytes copy = stored.rowBytes().copy();
                    refreshed.add(new Refreshed(stored.order() + stored.mark(), copy));
                    refreshedBytes += copy.length() + 64;
                    return Verdict.REMOVE;
                });
                for (Refreshed partner : refreshed) {
                    other.store(key, stamp, partner.time(), partner.row());
                }
                refreshed.clear();
            } while (refreshedBytes >= REFRESH_BYTES);
        }

        /** The stored row is alive for the arriving one. In event time, the arriving one must be alive for it too. */
        private boolean pair(Key key, A row, long time, Cursor<B> stored) throws Exception {
            long partnerTime = stored.order() + stored.mark();
            if (expiry.byEventTime() && time < expiry.oldestAlive(partnerTime)) {
                return false;
            }
            B partner = stored.row();
            if (!pairing.matches(key, row, partner)) {
                return false;
            }
            if (expiry.byEventTime()) {
                newestStamp = Math.max(newestStamp, partnerTime);
            }
            int group = core.storage().groups().of(key);
            pairs.add(group, 1);
            long later = Math.max(time, partnerTime);
            pairing.emit(
                    key,
                    row,
                    time,
                    partner,
                    partnerTime,
                    later == Times.START ? later : core.time().open(group, later));
            return true;
        }

        private void store(Key key, long stamp, long time, RowBytes row) throws Exception {
            held.store(key, stamp, 0, time - stamp, row);
            expiry.wakeFor(stamp);
        }

        boolean expire(Chunk chunk) throws Exception {
            long closed = core.time().through();
            boolean nothingCanCome = needsTimes && closed == Times.END;
            boolean done = held.expire(nothingCanCome ? Times.END : expiry.cleanThrough(closed), chunk);
            if (done) {
                expiry.wakeFor(held.rows.earliest());
            }
            return done;
        }
    }
}

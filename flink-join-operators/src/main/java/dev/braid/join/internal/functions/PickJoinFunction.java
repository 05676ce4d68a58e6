package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.OutputTime;
import dev.braid.join.Pick;
import dev.braid.join.RowSchedule;
import dev.braid.join.RowSchedule.Held;
import dev.braid.join.RowSchedule.Work;
import dev.braid.join.TieBreak;
import dev.braid.join.UnmatchedReason;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The interval join that gives a left row one partner. It looks only at closed time, so arrival plays no part.
 *
 * <p>A left row <em>searches</em> the right rows once, from the best time on, and stops at the first time that has a
 * partner. If a partner in time that is still open could be better, it then <em>waits</em>: as the time of each right
 * row closes, the waiting rows within reach are tried against that time alone. Without a predicate a left row thus
 * meets at most three right rows, however many its key holds. With one it also meets each that is refused, and each
 * that ties with its partner.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class PickJoinFunction<K, L, R, O> extends KeyedJoinFunction<K, L, R, O> {
    private static final long serialVersionUID = 1L;

    /** The stored note of a left row that has yet to search. */
    private static final long SEARCHES = -1;

    /** The note of one that waits and has no partner. A positive note is how long before it its best partner lies. */
    private static final long WAITS = 0;

    private final StreamJoinPlan<L, R, O> plan;
    private final JoinBounds bounds;
    private final JoinBounds ofRightRows;
    private final Pick pick;
    private final @Nullable TieBreak<R> tieBreak;
    private final OutputTime outputTime;
    private final UnmatchedSide<L, R> explained;
    private transient Pairing<L, R> pairing;
    private transient Ties<R> ties;
    private transient RowSchedule<L> lefts;
    private transient RowSchedule<R> rights;
    private transient @Nullable NearMissFinder<L, R> nearMisses;
    private transient Counter pairs;
    private transient Counter matched;
    private transient Counter unmatched;

    public PickJoinFunction(
            StreamJoinPlan<L, R, O> plan,
            JoinBounds bounds,
            Pick pick,
            @Nullable TieBreak<R> tieBreak,
            OutputTime outputTime,
            UnmatchedSide<L, R> explained) {
        this.plan = plan;
        this.bounds = bounds;
        this.ofRightRows = bounds.mirrored();
        this.pick = simplest(pick, bounds);
        this.tieBreak = tieBreak;
        this.outputTime = outputTime;
        this.explained = explained;
    }

    /** Where all partners lie to one side of the row, the nearest is the first or the last. */
    private static Pick simplest(Pick pick, JoinBounds bounds) {
        if (pick == Pick.NEAREST && bounds.firstPartner(0) >= 0) {
            return Pick.FIRST;
        }
        return pick == Pick.NEAREST && bounds.lastPartner(0) <= 0 ? Pick.LAST : pick;
    }

    @Override
    protected void open(JoinRuntime<L, R, O> join) throws Exception {
        pairing = Pairing.of(join, plan);
        ties = new Ties<>(
                tieBreak == null ? null : join.adopt(tieBreak),
                getRuntimeContext().createSerializer(explained.partners()));
        lefts = join.left().schedule("left", new Deciding());
        rights = join.right().schedule("right", null);
        nearMisses = NearMissFinder.open(join, explained, bounds, join.left(), join.right(), getRuntimeContext());
        pairs = join.counter("pairs");
        matched = join.counter("left.rowsMatched");
        unmatched = join.counter("left.rowsUnmatched");
    }

    @Override
    public void processElement1(L row, Context context, Collector<O> out) throws Exception {
        long time = join().time();
        long first = bounds.firstPartner(time);
        if (pick == Pick.FIRST && first > join().closedTime()) {
            lefts.add(row, time, bounds.lastPartner(time), WAITS);
        } else {
            long searchesAt = switch (pick) {
                case FIRST -> first;
                case LAST -> bounds.lastPartner(time);
                case NEAREST -> time;
            };
            lefts.add(row, time, searchesAt, SEARCHES);
        }
    }

    @Override
    public void processElement2(R row, Context context, Collector<O> out) throws Exception {
        long time = join().time();
        long lastLeft = ofRightRows.lastPartner(time);
        // Until the last left row within reach has come and has been decided.
        long due = Math.max(lastLeft, bounds.lastPartner(lastLeft));
        if (plan.predicate() == null) {
            ties.keepBest(rights, row, time, due);
        } else {
            rights.add(row, time, due, 0);
        }
        if (pick != Pick.LAST) {
            lefts.wakeAt(time);
        }
        if (nearMisses != null) {
            nearMisses.sawPartner(row, time);
        }
    }

    @Override
    public void processKeyless1(L row, Collector<O> out) throws Exception {
        settleUnmatched(row, join().time(), UnmatchedReason.NULL_KEY);
    }

    /** A right row never comes out alone. */
    @Override
    public void processKeyless2(R row, Collector<O> out) {}

    @Override
    public long outputWatermark(long closed) {
        // A first partner's time closes as it is picked, so only an unmatched row's own time can lie further back.
        boolean current = outputTime == OutputTime.LATER
                && pick == Pick.FIRST
                && !plan.type().emitsUnmatchedLeft();
        if (current || outputTime == OutputTime.DEADLINE || closed == Times.END) {
            return closed;
        }
        long decided = Math.min(closed, bounds.settledThrough(closed));
        return outputTime == OutputTime.RIGHT ? Math.min(decided, bounds.firstPartner(decided)) : decided;
    }

    private void settleUnmatched(L row, long time, UnmatchedReason reason) throws Exception {
        unmatched.inc();
        if (nearMisses != null) {
            nearMisses.sawUnmatched(row, time, reason);
        }
        if (plan.type().emitsUnmatchedLeft()) {
            pairing.emitUnmatched(row, time, reason, outputTime == OutputTime.DEADLINE ? bounds.deadline(time) : time);
        }
    }

    /** What happens to left rows as time closes. */
    private final class Deciding implements RowSchedule.Handler<L> {
        @Override
        public Work due(Held<L> left) throws Exception {
            long time = left.time();
            if (left.note() == WAITS) {
                return () -> giveUp(left);
            } else if (left.note() != SEARCHES) {
                long earlier = Times.minus(time, left.note());
                Search again = new Search(left, earlier, earlier);
                return () -> again.step() || (!again.settle() && giveUp(left));
            }
            long through = switch (pick) {
                case FIRST -> Math.min(bounds.lastPartner(time), join().closedTime());
                case LAST -> bounds.lastPartner(time);
                case NEAREST -> time;
            };
            Search search = new Search(left, bounds.firstPartner(time), through);
            return () -> search.step() || settleOrWait(left, search);
        }

        @Override
        public Work woken(long time) {
            return new Sweep(time);
        }

        /** Returns false, as the last step of a row's search. */
        private boolean settleOrWait(Held<L> left, Search search) throws Exception {
            long time = left.time();
            long last = bounds.lastPartner(time);
            if (pick == Pick.NEAREST && search.best != null && Times.minus(time, search.bestTime) > 1) {
                long distance = Times.minus(time, search.bestTime);
                // A later partner must be strictly nearer.
                left.reschedule(Math.min(last, Times.plus(time, distance - 1)), distance);
            } else if (!search.settle()) {
                if (search.through == last) {
                    return giveUp(left);
                }
                left.reschedule(last, WAITS);
            }
            return false;
        }

        /** Returns false, as the last step for a row whose bounds have closed. */
        private boolean giveUp(Held<L> left) throws Exception {
            long time = left.time();
            boolean refused = plan.predicate() != null
                    && rights.first(bounds.firstPartner(time), bounds.lastPartner(time)) != null;
            settleUnmatched(left.row(), time, refused ? UnmatchedReason.PREDICATE : UnmatchedReason.NO_PARTNER);
            return false;
        }
    }

    /** Finds a left row's best partner in a span of closed time, a right row at each step. */
    private final class Search implements Work {
        private final Held<L> left;
        private final L row;
        private final long from;
        private final long through;
        private @Nullable Held<R> tried;
        private @Nullable R best;
        private long bestTime;

        Search(Held<L> left, long from, long through) throws Exception {
            this.left = left;
            this.row = left.row();
            this.from = from;
            this.through = through;
        }

        @Override
        public boolean step() throws Exception {
            Held<R> right = following();
            if (right == null) {
                return false;
            }
            tried = right;
            R partner = right.row();
            if (pairing.matches(row, partner) && (best == null || ties.prefers(partner, best))) {
                best = partner;
                bestTime = right.time();
            }
            return true;
        }

        /** Once there is a partner, only rows of the same time can beat it. */
        private @Nullable Held<R> following() throws Exception {
            if (pick == Pick.FIRST) {
                return tried == null ? rights.first(from, through) : tried.next(best == null ? through : bestTime);
            }
            return tried == null ? rights.last(from, through) : tried.previous(best == null ? from : bestTime);
        }

        /** Emits the pair and frees the left row if there is a partner, and returns whether there is. */
        boolean settle() throws Exception {
            if (best == null) {
                return false;
            }
            long time = left.time();
            long stamp = switch (outputTime) {
                case LATER -> Math.max(time, bestTime);
                case LEFT -> time;
                case RIGHT -> bestTime;
                case DEADLINE -> bounds.deadline(time);
            };
            left.remove();
            pairs.inc();
            matched.inc();
            pairing.emit(row, time, best, bestTime, stamp);
            return true;
        }
    }

    /** Tries the waiting left rows against the right rows of a time that has just closed. */
    private final class Sweep implements Work {
        private final long time;
        private final long lastLeft;
        private @Nullable Held<L> left;
        private @Nullable Search search;

        Sweep(long time) {
            this.time = time;
            // For the nearest partner, left rows from this time on will search back to it.
            lastLeft = pick == Pick.NEAREST ? time - 1 : ofRightRows.lastPartner(time);
        }

        @Override
        public boolean step() throws Exception {
            Search running = search;
            if (running == null) {
                Held<L> next =
                        left == null ? lefts.first(ofRightRows.firstPartner(time), lastLeft) : left.next(lastLeft);
                if (next == null) {
                    return false;
                }
                left = next;
                search = next.note() == SEARCHES ? null : new Search(next, time, time);
            } else if (!running.step()) {
                running.settle();
                search = null;
            }
            return true;
        }
    }
}

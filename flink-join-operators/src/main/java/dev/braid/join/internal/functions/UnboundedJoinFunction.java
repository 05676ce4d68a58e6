package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinInput;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RowBuffer;
import dev.braid.ttl.Retention;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.Collector;

/**
 * The unbounded join. An arriving row pairs with each of the other side's rows that is alive for it, and is then held
 * for as long as its own side's retention says. A pair carries the later of its times, and is an access to both rows.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
public final class UnboundedJoinFunction<K, L, R, O> extends KeyedJoinFunction<K, L, R, O> {
    private static final long serialVersionUID = 1L;

    private final StreamJoinPlan<L, R, O> plan;
    private final Retention ofLeft;
    private final Retention ofRight;
    private transient Counter pairs;
    private transient Half<L, R> left;
    private transient Half<R, L> right;

    public UnboundedJoinFunction(StreamJoinPlan<L, R, O> plan, Retention ofLeft, Retention ofRight) {
        this.plan = plan;
        this.ofLeft = ofLeft;
        this.ofRight = ofRight;
    }

    @Override
    protected void open(JoinRuntime<L, R, O> join) throws Exception {
        Pairing<L, R> pairing = Pairing.of(join, plan);
        pairs = join.counter("pairs");
        left = new Half<>(join.left(), ofLeft, pairing);
        right = new Half<>(join.right(), ofRight, pairing.mirrored());
        if (!left.byEventTime && !right.byEventTime) {
            join.left().acceptUntimed();
            join.right().acceptUntimed();
        }
    }

    @Override
    public void processElement1(L row, Context context, Collector<O> out) throws Exception {
        left.arrive(row, join().time(), right);
    }

    @Override
    public void processElement2(R row, Context context, Collector<O> out) throws Exception {
        right.arrive(row, join().time(), left);
    }

    /** The join is inner, so a row that can match nothing has no result. */
    @Override
    public void processKeyless1(L row, Collector<O> out) {}

    @Override
    public void processKeyless2(R row, Collector<O> out) {}

    /** One side, with rows of type A and partners of type B. */
    private final class Half<A, B> {
        private final Pairing<A, B> pairing;
        private final RowBuffer<A> rows;
        private final boolean byEventTime;
        private final long ttl;
        private boolean foundPartner;

        Half(JoinInput<A> input, Retention retention, Pairing<A, B> pairing) throws Exception {
            this.pairing = pairing;
            this.rows = input.buffer(retention);
            this.byEventTime = retention.clock() == Retention.Clock.EVENT_TIME;
            this.ttl = retention.ttl().toMillis();
        }

        /** The row's note is how far its latest partner so far lies after it. */
        void arrive(A row, long time, Half<B, A> other) throws Exception {
            if (!plan.oneToOne() && !join().isResumed() && plan.overflows(rows)) {
                return;
            }
            foundPartner = false;
            // In event time, the arriving row must be alive for its partner too.
            long lastPartner = byEventTime ? Times.plus(time, ttl) : Times.END;
            if (other.rows.scanOrPause(Times.START, lastPartner, held -> meet(row, time, held))
                    && !(plan.oneToOne() && (foundPartner || plan.overflows(rows)))) {
                rows.addCurrentAccessedAt(time + join().note());
            }
        }

        /** Returns whether the row looks for more partners. */
        private boolean meet(A row, long time, RowBuffer.Entry<B> held) throws Exception {
            B partner = held.row();
            if (!pairing.matches(row, partner)) {
                return true;
            }
            long later = Math.max(time, held.time());
            if (byEventTime) {
                join().setNote(Math.max(join().note(), later - time));
            }
            pairs.inc();
            long stamp = later == Times.START ? later : Math.max(later, Times.plus(join().closedTime(), 1));
            pairing.emit(row, time, partner, held.time(), stamp);
            foundPartner = true;
            if (plan.oneToOne()) {
                held.remove();
                return false;
            }
            held.touch();
            return true;
        }
    }
}

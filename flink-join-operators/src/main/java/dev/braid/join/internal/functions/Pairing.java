package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinOutput;
import dev.braid.join.JoinPredicate;
import dev.braid.join.UnmatchedReason;
import org.jspecify.annotations.Nullable;

/** The user's predicate and joiner as one side sees them: its own row first. So each join is written for one side. */
interface Pairing<A, B> {
    boolean matches(A own, B other) throws Exception;

    /** Either row may be missing, and then has the time {@code Times.START}. */
    void emit(@Nullable A own, long ownTime, @Nullable B other, long otherTime, long time) throws Exception;

    /** Sets the reason that the joiner's context gives. */
    void setUnmatched(@Nullable UnmatchedReason reason);

    default void emitUnmatched(A own, long ownTime, UnmatchedReason reason, long time) throws Exception {
        setUnmatched(reason);
        emit(own, ownTime, null, Times.START, time);
        setUnmatched(null);
    }

    /** The left side's view. */
    static <L, R, O> Pairing<L, R> of(JoinOutput<O> output, StreamJoinPlan<L, R, O> plan) throws Exception {
        JoinPredicate<L, R> predicate = plan.predicate() == null ? null : output.adopt(plan.predicate());
        JoinerCall<L, R, O> joiner = new JoinerCall<>(output, plan.joiner());
        return new Pairing<>() {
            @Override
            public boolean matches(L left, R right) throws Exception {
                return predicate == null || predicate.test(left, right);
            }

            @Override
            public void setUnmatched(@Nullable UnmatchedReason reason) {
                joiner.setUnmatched(reason);
            }

            @Override
            public void emit(@Nullable L left, long leftTime, @Nullable R right, long rightTime, long time)
                    throws Exception {
                O result = joiner.join(left, leftTime, right, rightTime, time);
                if (result != null) {
                    output.emit(result, time);
                }
            }
        };
    }

    default Pairing<B, A> mirrored() {
        Pairing<A, B> original = this;
        return new Pairing<>() {
            @Override
            public boolean matches(B own, A other) throws Exception {
                return original.matches(other, own);
            }

            @Override
            public void setUnmatched(@Nullable UnmatchedReason reason) {
                original.setUnmatched(reason);
            }

            @Override
            public void emit(@Nullable B own, long ownTime, @Nullable A other, long otherTime, long time)
                    throws Exception {
                original.emit(other, otherTime, own, ownTime, time);
            }
        };
    }
}

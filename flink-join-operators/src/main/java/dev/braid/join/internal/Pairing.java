package dev.braid.join.internal;

import dev.braid.join.spi.JoinerCall;

import dev.braid.join.JoinPredicate;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.keys.Key;
import org.apache.flink.api.common.functions.RichFunction;
import org.jspecify.annotations.Nullable;

/** The user's predicate and joiner as one side sees them: its own row first. So each join is written for one side. */
interface Pairing<A, B> {
    boolean matches(Key key, A own, B other) throws Exception;

    /** Either row may be missing, and then has the time {@code Times.START}. */
    void emit(Key key, @Nullable A own, long ownTime, @Nullable B other, long otherTime, long time) throws Exception;

    /** The left side's view. */
    static <L, R, O> Pairing<L, R> of(OperatorContext<O> context, StreamJoinPlan<L, R, O> plan) throws Exception {
        JoinPredicate<L, R> predicate = plan.predicate() == null ? null : context.adopt(plan.predicate());
        boolean predicateIsRich = predicate instanceof RichFunction;
        JoinerCall<L, R, O> joiner = new JoinerCall<>(context, plan.joiner());
        return new Pairing<>() {
            @Override
            public boolean matches(Key key, L left, R right) throws Exception {
                if (predicateIsRich) {
                    context.select(key);
                }
                return predicate == null || predicate.test(left, right);
            }

            @Override
            public void emit(Key key, @Nullable L left, long leftTime, @Nullable R right, long rightTime, long time)
                    throws Exception {
                O result = joiner.join(key, left, leftTime, right, rightTime, time);
                if (result != null) {
                    context.emit(result, time);
                }
            }
        };
    }

    default Pairing<B, A> mirrored() {
        Pairing<A, B> original = this;
        return new Pairing<>() {
            @Override
            public boolean matches(Key key, B own, A other) throws Exception {
                return original.matches(key, other, own);
            }

            @Override
            public void emit(Key key, @Nullable B own, long ownTime, @Nullable A other, long otherTime, long time)
                    throws Exception {
                original.emit(key, other, otherTime, own, ownTime, time);
            }
        };
    }
}

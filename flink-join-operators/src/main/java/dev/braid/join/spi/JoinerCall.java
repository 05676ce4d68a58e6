package dev.braid.join.spi;

import dev.braid.join.JoinContext;
import dev.braid.join.Joiner;
import dev.braid.join.Miss;
import dev.braid.join.RichJoiner;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.keys.Key;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Calls a user's joiner, and is the context that a rich one sees. */
public final class JoinerCall<L, R, O> implements JoinContext {
    private final OperatorContext<?> context;
    private final Joiner<L, R, O> joiner;
    private final boolean rich;
    private long timestamp;
    private long leftTime;
    private long rightTime;
    private @Nullable Miss miss;

    public JoinerCall(OperatorContext<?> context, Joiner<L, R, O> joiner) throws Exception {
        this.context = context;
        this.joiner = joiner;
        this.rich = joiner instanceof RichFunction;
        if (joiner instanceof RichJoiner<L, R, O> withContext) {
            withContext.setContext(this);
        }
        context.adopt(joiner);
    }

    /** As in Flink, a type that cannot be inferred is an error only if the user goes on without stating it. */
    public static <L, R, O> TypeInformation<O> resultType(
            Joiner<L, R, O> joiner, TypeInformation<L> left, TypeInformation<R> right, String kind) {
        return TypeExtractor.getBinaryOperatorReturnType(
                joiner, Joiner.class, 0, 1, 2, TypeExtractor.NO_INDEX, left, right, "the joiner of the " + kind, true);
    }

    /** A missing row's time is {@code Times.START}. */
    @SuppressWarnings("NullAway") // The builder's signature told the joiner which side can be null.
    public @Nullable O join(Key key, @Nullable L left, long ofLeft, @Nullable R right, long ofRight, long ofResult)
            throws Exception {
        if (rich) {
            timestamp = ofResult;
            leftTime = ofLeft;
            rightTime = ofRight;
            context.select(key);
        }
        return joiner.join(left, right);
    }

    @Override
    public long timestamp() {
        return timestamp;
    }

    @Override
    public OptionalLong leftTime() {
        return present(leftTime);
    }

    @Override
    public OptionalLong rightTime() {
        return present(rightTime);
    }

    /** Sets the reason that the next call's context gives. */
    public void setMiss(@Nullable Miss reason) {
        miss = reason;
    }

    @Override
    public Optional<Miss> miss() {
        return Optional.ofNullable(miss);
    }

    @Override
    public <X> void output(OutputTag<X> tag, X value) {
        context.emit(tag, value, timestamp);
    }

    private static OptionalLong present(long time) {
        return time == Times.START ? OptionalLong.empty() : OptionalLong.of(time);
    }
}

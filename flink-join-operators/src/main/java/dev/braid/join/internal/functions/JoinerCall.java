package dev.braid.join.internal.functions;

import dev.braid.common.Times;
import dev.braid.join.JoinContext;
import dev.braid.join.JoinOutput;
import dev.braid.join.Joiner;
import dev.braid.join.Miss;
import dev.braid.join.RichJoiner;
import dev.braid.join.UnmatchedReason;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Calls a user's joiner, and is the context that a rich one sees. */
public final class JoinerCall<L, R, O> implements JoinContext {
    private final JoinOutput<?> output;
    private final Joiner<L, R, O> joiner;
    private long timestamp;
    private long leftTime;
    private long rightTime;
    private @Nullable Miss miss;
    private @Nullable UnmatchedReason unmatched;

    public JoinerCall(JoinOutput<?> output, Joiner<L, R, O> joiner) throws Exception {
        this.output = output;
        this.joiner = joiner;
        if (joiner instanceof RichJoiner<L, R, O> rich) {
            rich.setContext(this);
        }
        output.adopt(joiner);
    }

    /** A missing row's time is {@code Times.START}. */
    @SuppressWarnings("NullAway") // The builder's signature told the joiner which side can be null.
    public @Nullable O join(@Nullable L left, long ofLeft, @Nullable R right, long ofRight, long ofResult)
            throws Exception {
        timestamp = ofResult;
        leftTime = ofLeft;
        rightTime = ofRight;
        return joiner.join(left, right);
    }

    /** Sets the reason that the next call's context gives. */
    public void setMiss(@Nullable Miss reason) {
        miss = reason;
    }

    /** Sets why the row of the next call is unmatched. */
    void setUnmatched(@Nullable UnmatchedReason reason) {
        unmatched = reason;
    }

    @Override
    public Optional<UnmatchedReason> unmatched() {
        return Optional.ofNullable(unmatched);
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

    @Override
    public Optional<Miss> miss() {
        return Optional.ofNullable(miss);
    }

    @Override
    public <X> void output(OutputTag<X> tag, X value) {
        output.emit(tag, value, timestamp);
    }

    private static OptionalLong present(long time) {
        return time == Times.START ? OptionalLong.empty() : OptionalLong.of(time);
    }
}

package dev.braid.connect.kafka.internal;

import dev.braid.common.Wording;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.engine.report.Claims;
import dev.braid.engine.types.InferredTypes;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Parts rows from dead letters, because a source has no side outputs. A letter that nobody reads stops the job. */
public final class DeadLetterRouter<T> extends ProcessFunction<Either<T, DeadLetter>, T> implements Claims.Listener {
    public static final OutputTag<DeadLetter> LETTERS =
            new OutputTag<>("dead-letters", InferredTypes.of(DeadLetter.class));

    private static final long serialVersionUID = 1L;

    private final boolean drops;
    private final Wording wording;
    private transient boolean claimed;

    /** If it {@code drops}, a letter that nobody reads is only counted, which the source has done. */
    public DeadLetterRouter(boolean drops, Wording wording) {
        this.drops = drops;
        this.wording = wording;
    }

    @Override
    public void claimed(Claims claims) {
        claimed = claims.isClaimed(LETTERS);
    }

    @Override
    public void processElement(Either<T, DeadLetter> read, Context context, Collector<T> out) {
        if (read.isLeft()) {
            out.collect(read.left());
        } else if (claimed) {
            context.output(LETTERS, read.right());
        } else if (!drops) {
            throw DeadLetters.stop(read.right(), DeadLetters.remedy(wording, true), null);
        }
    }
}

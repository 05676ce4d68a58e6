package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.DeadLetter;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Parts rows from dead letters, because a source has no side outputs. */
public final class DeadLetterRouter<T> extends ProcessFunction<Either<T, DeadLetter>, T> {
    public static final OutputTag<DeadLetter> LETTERS =
            new OutputTag<>("dead-letters", TypeInformation.of(DeadLetter.class));

    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Either<T, DeadLetter> read, Context context, Collector<T> out) {
        if (read.isLeft()) {
            out.collect(read.left());
        } else {
            context.output(LETTERS, read.right());
        }
    }
}

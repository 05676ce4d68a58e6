package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.RecordDecoder;
import java.io.Serializable;
import org.apache.flink.types.Either;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of an input's records, and of those that are set aside.
 *
 * @param <T> the decoder's rows
 * @param <O> what the source emits
 * @param asLetter null if the source emits no dead letters
 * @param drops whether counting such a record is then enough
 */
public record Intake<T, O>(
        RecordDecoder<T> decoder,
        SerializableFunction<T, T> atFirstStart,
        SerializableFunction<T, O> asRow,
        @Nullable SerializableFunction<DeadLetter, O> asLetter,
        boolean drops)
        implements Serializable {

    public static <T> Intake<T, T> ofRows(
            RecordDecoder<T> decoder, SerializableFunction<T, T> atFirstStart, boolean drops) {
        return new Intake<>(decoder, atFirstStart, row -> row, null, drops);
    }

    public static <T> Intake<T, Either<T, DeadLetter>> diverting(
            RecordDecoder<T> decoder, SerializableFunction<T, T> atFirstStart) {
        return new Intake<>(decoder, atFirstStart, Either::Left, Either::Right, false);
    }
}

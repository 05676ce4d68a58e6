package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.internal.Names;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.kafka.RecordDecoder;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.types.Either;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a decoder, and decides what becomes of a record that it fails on. Rows are emitted only after the decoder has
 * returned, so a record is read whole or not at all, and a failure downstream is never blamed on it.
 *
 * @param <T> the decoder's rows
 * @param <O> what the source emits
 */
public record Intake<T, O>(
        RecordDecoder<T> decoder,
        SerializableFunction<T, T> atFirstStart,
        SerializableFunction<T, O> asRow,
        @Nullable SerializableFunction<DeadLetter, O> asLetter)
        implements Serializable {

    private static final int BYTES_SHOWN = 64;

    /** Failures of a schema registry or the like, which say nothing about the record. */
    private static final List<Class<? extends Exception>> PASSING = List.of(
            SocketException.class,
            UnknownHostException.class,
            InterruptedIOException.class,
            InterruptedException.class,
            ClosedChannelException.class,
            HttpTimeoutException.class,
            SSLException.class,
            RetriableException.class);

    public static <T> Intake<T, T> stopping(RecordDecoder<T> decoder, SerializableFunction<T, T> atFirstStart) {
        return new Intake<>(decoder, atFirstStart, row -> row, null);
    }

    public static <T> Intake<T, Either<T, DeadLetter>> diverting(
            RecordDecoder<T> decoder, SerializableFunction<T, T> atFirstStart) {
        return new Intake<>(decoder, atFirstStart, Either::Left, Either::Right);
    }

    void open(DeserializationSchema.InitializationContext context) throws Exception {
        decoder.open(context);
    }

    /** Returns the dead letter, if the record became one. */
    @Nullable
    DeadLetter read(ConsumerRecord<byte[], byte[]> record, boolean wasThereAtFirstStart, RecordDecoder.Output<O> out)
            throws IOException {
        Held<T> held = new Held<>();
        try {
            decoder.decode(record, held);
        } catch (Exception e) {
            return reject(record, e, out);
        }
        release(held, wasThereAtFirstStart, out);
        return null;
    }

    void onPosition(TopicPartition partition, long position, RecordDecoder.Output<O> out) throws Exception {
        Held<T> held = new Held<>();
        decoder.onPosition(partition, position, held);
        release(held, false, out);
    }

    private void release(Held<T> held, boolean wasThereAtFirstStart, RecordDecoder.Output<O> out) {
        for (Row<T> row : held.rows) {
            O emitted = asRow.apply(wasThereAtFirstStart ? atFirstStart.apply(row.value) : row.value);
            if (row.movesWatermark) {
                out.emit(emitted, row.time);
            } else {
                out.emitWithoutWatermark(emitted, row.time);
            }
        }
    }

    private DeadLetter reject(ConsumerRecord<byte[], byte[]> record, Exception failure, RecordDecoder.Output<O> out)
            throws IOException {
        String place = "topic " + record.topic() + ", partition " + record.partition() + ", offset " + record.offset();
        Throwable passing = ExceptionUtils.findThrowable(
                        failure, cause -> PASSING.stream().anyMatch(kind -> kind.isInstance(cause)))
                .orElse(null);
        if (passing != null) {
            throw new IOException("the decoder lost a connection at " + place + ", which will be read again", passing);
        }
        String reason = reason(failure);
        if (asLetter == null) {
            throw new InputException(
                    "cannot read the record at " + place + " (key " + shown(record.key()) + ", value "
                            + shown(record.value()) + "): " + reason + ". To go on past such records, call"
                            + " divertUnreadable()",
                    failure);
        }
        DeadLetter letter = new DeadLetter(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                reason);
        out.emitWithoutWatermark(asLetter.apply(letter), EventDecoder.timestamp(record));
        return letter;
    }

    /** Formats tend to wrap the telling exception in one that says only "failed to deserialize". */
    private static String reason(Exception failure) {
        if (failure instanceof InputException) {
            return String.valueOf(failure.getMessage());
        }
        Throwable cause = failure.getCause();
        boolean addsNothing = cause == null || failure.toString().contains(cause.toString());
        return addsNothing ? failure.toString() : failure + ", caused by " + cause;
    }

    private static String shown(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null";
        }
        String text = new String(bytes, UTF_8);
        if (Arrays.equals(text.getBytes(UTF_8), bytes) && text.chars().noneMatch(Character::isISOControl)) {
            return Names.quoted(text);
        }
        return "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, BYTES_SHOWN))
                + (bytes.length > BYTES_SHOWN ? "..." : "");
    }

    private record Row<T>(T value, long time, boolean movesWatermark) {
        Row {
            Objects.requireNonNull(value, "a decoder cannot emit a null row");
        }
    }

    private static final class Held<T> implements RecordDecoder.Output<T> {
        private final List<Row<T>> rows = new ArrayList<>(1);

        @Override
        public void emit(T row, long time) {
            rows.add(new Row<>(row, time, true));
        }

        @Override
        public void emitWithoutWatermark(T row, long time) {
            rows.add(new Row<>(row, time, false));
        }
    }
}

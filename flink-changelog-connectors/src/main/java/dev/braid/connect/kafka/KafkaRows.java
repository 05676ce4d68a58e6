package dev.braid.connect.kafka;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * The streams that {@link KafkaInput#read} has added to a job: the rows, and the records that could not become rows.
 *
 * @param <T> the type of the rows
 */
public final class KafkaRows<T> {
    private final DataStream<T> rows;
    private final @Nullable DataStream<DeadLetter> rejected;

    KafkaRows(DataStream<T> rows, @Nullable DataStream<DeadLetter> rejected) {
        this.rows = rows;
        this.rejected = rejected;
    }

    /** {@return the events or the table's changes, with their timestamps and watermarks} */
    public DataStream<T> rows() {
        return rows;
    }

    /**
     * {@return the records that could not be read, or were stamped too far ahead of the clock} If nothing in the job
     * reads this stream, the first such record stops it, unless the input has {@link KafkaInput#dropUnreadable}.
     *
     * @throws IllegalStateException if the input was not told to {@link KafkaInput#divertUnreadable}
     */
    public DataStream<DeadLetter> rejected() {
        if (rejected == null) {
            throw new IllegalStateException(
                    "this input does not divert unreadable records; call divertUnreadable() before read(env)");
        }
        return rejected;
    }
}

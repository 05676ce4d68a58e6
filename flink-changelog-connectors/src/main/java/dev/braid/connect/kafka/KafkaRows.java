package dev.braid.connect.kafka;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The streams that a {@link KafkaInput} has added to a job. */
public final class KafkaRows<T> {
    private final DataStream<T> rows;
    private final @Nullable DataStream<DeadLetter> rejected;

    KafkaRows(DataStream<T> rows, @Nullable DataStream<DeadLetter> rejected) {
        this.rows = rows;
        this.rejected = rejected;
    }

    public DataStream<T> rows() {
        return rows;
    }

    /**
     * The records that could not be read, or were stamped too far ahead of the clock. The input must have been told to
     * {@link KafkaInput#divertUnreadable}. If nothing in the job reads this stream, the first such record stops it.
     */
    public DataStream<DeadLetter> rejected() {
        if (rejected == null) {
            throw new IllegalStateException(
                    "this input does not divert unreadable records; call divertUnreadable() before read(env)");
        }
        return rejected;
    }
}

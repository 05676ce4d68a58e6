package dev.braid.connect.kafka;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The streams that a {@link KafkaInput} has added to a job. */
public final class KafkaRows<T> {
    private final DataStream<T> rows;
    private final @Nullable DataStream<DeadLetter> deadLetters;

    KafkaRows(DataStream<T> rows, @Nullable DataStream<DeadLetter> deadLetters) {
        this.rows = rows;
        this.deadLetters = deadLetters;
    }

    public DataStream<T> rows() {
        return rows;
    }

    /** The records that could not be read. The input must have been told to {@link KafkaInput#divertUnreadable}. */
    public DataStream<DeadLetter> deadLetters() {
        if (deadLetters == null) {
            throw new IllegalStateException(
                    "this input stops at an unreadable record; call divertUnreadable() before read(env)");
        }
        return deadLetters;
    }
}

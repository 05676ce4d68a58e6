package dev.braid.view.sql.internal.io;

import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.kafka.UpsertDecoder;
import dev.braid.table.Change;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.io.RecordFormat.Reading;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The decoders of a relation's topic. */
public final class RowDecoders {
    private RowDecoders() {}

    /** Reads a stream. A row ends in its record's partition and offset, and a tombstone is no event. */
    public static final class Events implements RecordDecoder<SqlRow> {
        private static final long serialVersionUID = 1L;

        private final RecordFormat format;
        private transient @Nullable Reading reading;

        public Events(RecordFormat format) {
            this.format = format;
        }

        @Override
        public void onPosition(TopicPartition partition, long position, Output<SqlRow> out) {
            endSample(reading);
        }

        @Override
        public void decode(ConsumerRecord<byte[], byte[]> record, Output<SqlRow> out) {
            if (record.value() != null) {
                reading = reading == null ? format.reading(record.topic()) : reading;
                SqlRow row = format.read(record, reading, true);
                out.emit(row, format.time(row, record));
            }
        }
    }

    /** Reads a table. A tombstone is a delete. */
    public static final class Changes implements UpsertDecoder<SqlRow, SqlRow> {
        private static final long serialVersionUID = 1L;

        private final RecordFormat format;
        private final boolean timed;
        private transient @Nullable Reading reading;

        /** If {@code timed}, an upsert has the time of the table's TIMESTAMP column, where it names one. */
        public Changes(RecordFormat format, boolean timed) {
            this.format = format;
            this.timed = timed && format.json().timeColumn() >= 0;
        }

        @Override
        public void onPosition(TopicPartition partition, long position, Output<Change<SqlRow, SqlRow>> out) {
            endSample(reading);
        }

        @Override
        public void decode(ConsumerRecord<byte[], byte[]> record, Output<Change<SqlRow, SqlRow>> out) {
            reading = reading == null ? format.reading(record.topic()) : reading;
            SqlRow row = format.read(record, reading, false);
            SqlRow key = format.json().keyOf(row);
            if (record.value() == null) {
                UpsertDecoder.emitTombstone(Change.delete(key), record, timed, out);
            } else {
                out.emit(Change.upsert(key, row), timed ? format.time(row, record) : record.timestamp());
            }
        }
    }

    /** A small topic's first fetch is all the sample that there is. */
    private static void endSample(@Nullable Reading reading) {
        if (reading != null) {
            reading.absent().endSample();
        }
    }
}

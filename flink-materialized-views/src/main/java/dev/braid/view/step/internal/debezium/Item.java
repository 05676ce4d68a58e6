package dev.braid.view.step.internal.debezium;

import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** What the source gives for one record: a table's change, a transaction's end, or news of the snapshot. */
public record Item(
        @Nullable Row row,
        @Nullable Marker marker,
        @Nullable Progress progress) {
    public static final TypeInformation<Item> TYPE = InferredTypes.of(Item.class);

    /** Checkpoints hold this class by name. */
    public record Row(String topic, ChangeEvent event) {
        static final TypeInformation<Row> TYPE = InferredTypes.of(Row.class);
    }

    /**
     * A transaction's marker. Checkpoints hold this class by name.
     *
     * @param rows its changes to the tables that are read
     * @param allRows its changes to any table
     */
    public record Marker(Role role, String transaction, long position, long time, long rows, long allRows) {
        /** What it stands for. The names are stored. */
        public enum Role {
            BEGIN,
            END,
            /** The end of a transaction that the connector began twice. */
            RESUMED,
            /** A truncate of MySQL or MariaDB, which has a GTID of its own and no markers. */
            TRUNCATE,
            /** The loose rows up to the stamp that is its time. */
            LOOSE,
            /** A later snapshot, which was taken between the two times that are its position and its time. */
            SNAPSHOT
        }

        Marker as(Role other) {
            return new Marker(other, transaction, position, time, rows, allRows);
        }
    }

    /**
     * News of the snapshot, or of how far the source has read.
     *
     * @param value an offset, a time or a stamp, as the kind says
     * @param position where in the log a snapshot was taken, if it is known
     * @param tick every row that the same subtask read earlier is ahead of this watermark
     */
    public record Progress(Kind kind, String topic, int partition, long value, long position, long tick) {
        /** What the source has seen. */
        public enum Kind {
            /** The partition is read up to a position. The greatest means that its streamed changes have begun. */
            POSITION,
            /** The last snapshot row of the topic's table. */
            TABLE_WRITTEN,
            /** A sign that Debezium has written the whole snapshot. */
            WRITTEN,
            /** The last snapshot row of a dump. */
            READ,
            /** For the sequencer: the partition is read up to an offset. */
            OFFSET,
            /** For the sequencer: the partition is read up to a change of this commit time. */
            COMMIT,
            /** For the sequencer: a loose row has got this stamp. */
            LOOSE,
            /** For the sequencer: a row of a snapshot of this time. */
            SNAPSHOT,
            /** For the sequencer: the last row of a snapshot, of this time. */
            SNAPSHOT_END
        }

        boolean isForSnapshotWatch() {
            return kind.compareTo(Kind.READ) <= 0;
        }
    }

    static Item progress(Progress.Kind kind, String topic, int partition, long value) {
        return new Item(null, null, new Progress(kind, topic, partition, value, Change.NO_VERSION, 0));
    }

    static Item snapshotRow(String topic, ChangeEvent row) {
        return new Item(null, null, new Progress(Progress.Kind.SNAPSHOT, topic, 0, row.time(), row.version(), 0));
    }
}

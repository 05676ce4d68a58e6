package dev.braid.join.internal.functions;

import dev.braid.join.RowSchedule;
import dev.braid.join.TieBreak;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Chooses between rows of one time: by the user's tie-break, and then by their bytes, so never by arrival. */
final class Ties<T> {
    private final @Nullable TieBreak<T> tieBreak;
    private final TypeSerializer<T> serializer;
    private final DataOutputSerializer buffer = new DataOutputSerializer(64);

    Ties(@Nullable TieBreak<T> tieBreak, TypeSerializer<T> serializer) {
        this.tieBreak = tieBreak;
        this.serializer = serializer;
    }

    boolean prefers(T one, T other) throws Exception {
        int order = tieBreak == null ? 0 : tieBreak.compare(one, other);
        return (order != 0 ? order : Arrays.compareUnsigned(bytes(one), bytes(other))) < 0;
    }

    /** Adds a row to a schedule that keeps only the best row of each time. */
    void keepBest(RowSchedule<T> rows, T row, long time, long due) throws Exception {
        RowSchedule.Held<T> rival = rows.first(time, time);
        if (rival != null) {
            if (!prefers(row, rival.row())) {
                return;
            }
            rival.remove();
        }
        rows.add(row, time, due, 0);
    }

    private byte[] bytes(T row) throws IOException {
        buffer.clear();
        serializer.serialize(row, buffer);
        return buffer.getCopyOfBuffer();
    }
}

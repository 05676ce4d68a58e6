package dev.braid.connect.file.internal;

import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * One row of the merged inputs, and the reader's verdict on it.
 *
 * @param input the index of its input
 * @param part the index of its file in that input
 * @param time {@code Long.MIN_VALUE} if it has none
 * @param watermark every row still to come, if on time, is later than this
 * @param record the row if it is on time, and otherwise the {@link #report} of it
 */
public record MergedRow(Verdict verdict, int input, int part, long line, long time, long watermark, JsonRecord record) {
    public enum Verdict {
        ON_TIME,
        LATE,
        REJECTED,
        /** Far ahead of its neighbours. Its time moves no watermark. */
        OUTLIER,
        /** No row: it follows the last, to carry a watermark of the greatest time. */
        END
    }

    static MergedRow end(long greatest) {
        return new MergedRow(Verdict.END, 0, 0, 0, Times.START, greatest, JsonRecord.of(Map.of()));
    }

    /** The row's own fields, also where {@link #record} is its report. An unreadable row may have none. */
    public JsonRecord row() {
        return verdict == Verdict.ON_TIME ? record : (JsonRecord) Objects.requireNonNull(record.get("row"));
    }

    /** Why the row was set aside. */
    String reason() {
        return String.valueOf(record.get("reason"));
    }

    /** {@code row} is the row's fields, or its text if it could not be split into fields. */
    static JsonRecord report(String input, String file, long line, String reason, Object row) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("input", input);
        fields.put("file", file);
        fields.put("line", line);
        fields.put("reason", reason);
        fields.put("row", row);
        return JsonRecord.of(fields);
    }
}

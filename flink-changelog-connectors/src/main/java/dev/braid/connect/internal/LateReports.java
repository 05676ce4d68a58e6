package dev.braid.connect.internal;

import dev.braid.connect.JsonRecord;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reports a join's late rows in the form of those that a file's reader sets aside. */
public final class LateReports {

    private LateReports() {}

    public static JsonRecord of(String input, Object row) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("input", input);
        report.put("reason", "late: the join had already closed its time");
        report.put("row", row);
        return JsonRecord.of(report);
    }
}

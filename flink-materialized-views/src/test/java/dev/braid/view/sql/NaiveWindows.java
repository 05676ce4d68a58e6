package dev.braid.view.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Windows by their definition: it keeps every event, and groups them all anew for each question. */
final class NaiveWindows {
    final String name;
    private final long size;
    private final long advance;
    private final long grace;
    private final Long retention;
    private final boolean emitsFinal;

    private final List<Event> ofSessions = new ArrayList<>();
    private final Map<Window, List<Event>> fixed = new HashMap<>();

    /** The watermark under which each window closed. */
    private final Map<Window, Long> closedAt = new HashMap<>();

    private long watermark = Long.MIN_VALUE;

    record Event(int arrival, long time, Integer key, Integer value) {}

    private record Window(Integer key, long start, long end) {}

    /** Sessions have no advance. */
    NaiveWindows(String name, long size, long advance, long grace, Long retention, boolean emitsFinal) {
        this.name = name;
        this.size = size;
        this.advance = advance;
        this.grace = grace;
        this.retention = retention;
        this.emitsFinal = emitsFinal;
    }

    String sql() {
        String kind = advance == 0
                ? "SESSION (" + size + " MILLISECONDS"
                : advance == size
                        ? "TUMBLING (SIZE " + size + " MILLISECONDS"
                        : "HOPPING (SIZE " + size + " MILLISECONDS, ADVANCE BY " + advance + " MILLISECONDS";
        return "CREATE TABLE " + name + " AS SELECT k, WINDOWSTART, WINDOWEND, COUNT(*) AS n, SUM(v) AS total,"
                + " AVG(v) AS mean, MIN(v) AS least, COUNT(DISTINCT v) AS kinds, LATEST_BY_OFFSET(v) AS latest,"
                + " COLLECT_LIST(v) AS every_, TOPK(v, 2) AS best FROM e WINDOW " + kind
                + (retention == null ? "" : ", RETENTION " + retention + " MILLISECONDS")
                + ", GRACE PERIOD " + grace + " MILLISECONDS) GROUP BY k EMIT " + (emitsFinal ? "FINAL;" : "CHANGES;");
    }

    /** Takes a step's events and then its watermark, and returns how many of them are late. */
    int step(List<Event> events, long next) {
        int late = 0;
        for (Event event :
                events.stream().sorted(Comparator.comparing(Event::time)).toList()) {
            late += (advance == 0 ? addToSession(event) : addToFixed(event)) ? 0 : 1;
        }
        watermark = Math.max(watermark, next);
        windows().keySet().stream().filter(this::isClosed).forEach(window -> closedAt.putIfAbsent(window, watermark));
        return late;
    }

    List<SqlRow> rows(boolean ended) {
        List<SqlRow> rows = new ArrayList<>();
        windows().forEach((window, events) -> {
            boolean expired = retention != null
                    && watermark > closedAt.getOrDefault(window, Long.MAX_VALUE)
                    && watermark >= (advance == 0 ? window.end + 1 : window.start) + retention;
            if (!expired && (!emitsFinal || ended || isClosed(window))) {
                rows.add(row(window, events));
            }
        });
        return rows;
    }

    private boolean addToFixed(Event event) {
        boolean onTime = true;
        for (long start = event.time - size + 1; start <= event.time; start++) {
            Window window = new Window(event.key, start, start + size);
            if (Math.floorMod(start, advance) == 0 && isClosed(window)) {
                onTime = false;
            } else if (Math.floorMod(start, advance) == 0) {
                fixed.computeIfAbsent(window, added -> new ArrayList<>()).add(event);
            }
        }
        return onTime;
    }

    private boolean addToSession(Event event) {
        List<Window> near = windows().keySet().stream()
                .filter(session -> Objects.equals(session.key, event.key)
                        && session.start - size <= event.time
                        && event.time <= session.end + size)
                .toList();
        boolean inside = near.stream().anyMatch(session -> session.start <= event.time && event.time <= session.end);
        return near.stream().noneMatch(this::isClosed)
                && (inside || !isClosed(new Window(event.key, event.time, event.time)))
                && ofSessions.add(event);
    }

    private boolean isClosed(Window window) {
        return advance == 0 ? window.end + size + grace < watermark : window.end + grace <= watermark;
    }

    private Map<Window, List<Event>> windows() {
        Map<Window, List<Event>> windows = new HashMap<>(fixed);
        Map<Integer, List<Event>> open = new HashMap<>();
        List<List<Event>> sessions = new ArrayList<>();
        for (Event event :
                ofSessions.stream().sorted(Comparator.comparing(Event::time)).toList()) {
            List<Event> session = open.get(event.key);
            if (session == null || event.time - session.get(session.size() - 1).time > size) {
                session = new ArrayList<>();
                open.put(event.key, session);
                sessions.add(session);
            }
            session.add(event);
        }
        sessions.forEach(all ->
                windows.put(new Window(all.get(0).key, all.get(0).time, all.get(all.size() - 1).time), all));
        return windows;
    }

    private static SqlRow row(Window window, List<Event> events) {
        List<Integer> all = events.stream()
                .sorted(Comparator.comparing(Event::arrival))
                .map(Event::value)
                .toList();
        List<Integer> values = all.stream().filter(Objects::nonNull).toList();
        long total = values.stream().mapToLong(value -> value).sum();
        boolean none = values.isEmpty();
        return SqlRow.of(
                window.key,
                window.start,
                window.end,
                (long) all.size(),
                none ? null : total,
                none ? null : (double) total / values.size(),
                none ? null : Collections.min(values),
                values.stream().distinct().count(),
                none ? null : values.get(values.size() - 1),
                all,
                values.stream().sorted(Comparator.reverseOrder()).limit(2).toList());
    }
}

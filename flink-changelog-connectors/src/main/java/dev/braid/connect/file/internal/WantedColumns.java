package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.internal.RecordBinder;
import dev.braid.connect.spi.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks that an input has the columns asked for: every header must, and of JSON rows at least one. */
final class WantedColumns {
    private static final int MOST_LISTED = 50;

    private final List<String> columns;
    private final List<String> components;
    private final List<String> unseenColumns;
    private final List<String> unseenComponents;
    private final Set<String> seenFields = new LinkedHashSet<>();

    WantedColumns(Request request) {
        Set<String> all = new LinkedHashSet<>(request.columns());
        if (request.timeColumn() != null) {
            all.add(request.timeColumn());
        }
        columns = List.copyOf(all);
        components = request.components();
        unseenColumns = new ArrayList<>(columns);
        unseenComponents = new ArrayList<>(components);
    }

    int countIn(List<String> names) {
        return columns.size() + components.size() - missingFrom(names).size();
    }

    void check(String file, Header header) {
        List<String> missing = missingFrom(header.distinctNames());
        if (!missing.isEmpty()) {
            throw missing(file, missing.get(0), header.distinctNames());
        }
        for (String column : columns) {
            if (Collections.frequency(header.names(), Names.find(header.names(), column)) > 1) {
                throw new InputException(file + " has more than one column " + Names.quoted(column) + "; rename one");
            }
        }
    }

    void see(JsonRecord row) {
        if (!allSeen()) {
            unseenColumns.removeIf(row::has);
            unseenComponents.removeIf(name ->
                    !RecordBinder.candidates(row.fields().keySet(), name).isEmpty());
            list("", row);
        }
    }

    boolean allSeen() {
        return unseenColumns.isEmpty() && unseenComponents.isEmpty();
    }

    /** An input without rows lacks nothing. */
    void checkSeen(String input) {
        if (!allSeen() && !seenFields.isEmpty()) {
            throw missing(input, (unseenColumns.isEmpty() ? unseenComponents : unseenColumns).get(0), seenFields);
        }
    }

    private List<String> missingFrom(List<String> names) {
        List<String> missing = new ArrayList<>();
        columns.stream().filter(name -> Names.find(names, name) == null).forEach(missing::add);
        components.stream()
                .filter(name -> RecordBinder.candidates(names, name).isEmpty())
                .forEach(missing::add);
        return missing;
    }

    private void list(String prefix, JsonRecord record) {
        record.fields().forEach((name, value) -> {
            if (value instanceof JsonRecord nested) {
                list(prefix + name + ".", nested);
            } else if (seenFields.size() <= MOST_LISTED) {
                seenFields.add(prefix + name);
            }
        });
    }

    private static InputException missing(String file, String column, Collection<String> present) {
        return new InputException(file + " has no column " + Names.quoted(column) + "; its columns are "
                + present.stream().limit(MOST_LISTED).map(Names::quoted).collect(Collectors.joining(", "))
                + (present.size() > MOST_LISTED ? " and more" : ""));
    }
}

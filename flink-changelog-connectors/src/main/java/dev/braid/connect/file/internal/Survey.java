package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.internal.TimeEvidence;
import dev.braid.connect.internal.TimeReader;
import dev.braid.ttl.internal.Times;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Looks at an input before the job starts, so that most faults are told before there is any output. */
public final class Survey {
    private Survey() {}

    public static Plan plan(String name, Request request) {
        WantedColumns wanted = new WantedColumns(request);
        List<TextFile> files = inspect(request.path(), wanted);
        TimeReader times = settle(request, files, wanted);
        List<Plan.Part> parts =
                files.stream().map(file -> measure(file, request, times)).toList();
        return new Plan(name, parts, request.timeColumn(), times, request.divert(), request.keepLate());
    }

    private static List<TextFile> inspect(String path, WantedColumns wanted) {
        List<TextFile> files = new ArrayList<>();
        String name = path;
        try {
            for (Location location : Location.find(path)) {
                name = location.name();
                TextFile file = TextFile.inspect(location, wanted::countIn);
                if (file.header() != null) {
                    wanted.check(name, file.header());
                }
                files.add(file);
            }
        } catch (IOException e) {
            throw TextFile.cannotRead(name, e);
        }
        return files;
    }

    /** Reads as far as it takes to see every wanted field and to settle how times are spelled: mostly one row. */
    private static TimeReader settle(Request request, List<TextFile> files, WantedColumns wanted) {
        String column = request.timeColumn();
        TimeEvidence evidence = column == null ? null : new TimeEvidence(column, request.times());
        for (TextFile file : files) {
            readWhile(file, row -> {
                if (row instanceof Rows.Parsed parsed) {
                    wanted.see(parsed.record());
                    if (column != null && evidence != null) {
                        evidence.see(parsed.record().text(column));
                    }
                }
                return !wanted.allSeen() || (evidence != null && !evidence.enough());
            });
        }
        if (files.stream().allMatch(file -> file.header() == null)) {
            wanted.checkSeen(request.path());
        }
        try {
            return evidence == null ? request.times() : evidence.settle();
        } catch (InputException e) {
            throw new InputException(request.path() + ": " + e.getMessage(), e);
        }
    }

    /** Where late rows are set aside, the first time is all that is needed; otherwise every time is. */
    private static Plan.Part measure(TextFile file, Request request, TimeReader times) {
        String column = request.timeColumn();
        if (column == null) {
            return new Plan.Part(file, Times.START, 0, 0);
        }
        Long stated = request.disorder();
        boolean whole = stated == null || request.keepLate();
        Spread spread = new Spread();
        readWhile(file, row -> {
            String problem = row instanceof Rows.Unreadable unreadable ? unreadable.reason() : null;
            if (row instanceof Rows.Parsed parsed) {
                try {
                    spread.see(times.read(column, parsed.record().text(column)));
                } catch (InputException e) {
                    problem = e.getMessage();
                }
            }
            if (problem != null && !request.divert()) {
                throw Reading.stop(file.name(), row.line(), problem);
            }
            return whole || spread.least == Times.END;
        });
        if (spread.least == Times.END) {
            return new Plan.Part(file, Times.START, 0, 0);
        }
        long disorder = stated == null ? spread.disorder : stated;
        return whole
                ? new Plan.Part(file, spread.least, disorder, spread.disorder)
                : new Plan.Part(file, Times.minus(spread.least, disorder), disorder, disorder);
    }

    private static void readWhile(TextFile file, Predicate<Rows.Row> wantsMore) {
        try (Rows rows = file.open()) {
            Rows.Row row = rows.next();
            while (row != null && wantsMore.test(row)) {
                row = rows.next();
            }
        } catch (IOException e) {
            throw TextFile.cannotRead(file.name(), e);
        }
    }

    private static final class Spread {
        private long least = Times.END;
        private long greatest = Times.START;
        private long disorder;

        void see(long time) {
            least = Math.min(least, time);
            greatest = Math.max(greatest, time);
            disorder = Math.max(disorder, greatest - time);
        }
    }
}

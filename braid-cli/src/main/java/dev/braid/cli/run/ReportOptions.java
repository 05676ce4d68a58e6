package dev.braid.cli.run;

import dev.braid.connect.file.FileInput;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where the rows that a job cannot use go. Without them, the first such row stops the job. */
public final class ReportOptions {
    static final String LATE = "--late";
    static final String REJECTS = "--rejects";

    @Option(
            names = LATE,
            paramLabel = "FILE",
            description = "Write late rows here. Without this, --rejects or --drop-late, the first one stops the job.")
    private @Nullable String late;

    @Option(
            names = REJECTS,
            paramLabel = "FILE",
            description = "Write unreadable rows here, and late ones that have nowhere else to go. Without it, the"
                    + " first unreadable row stops the job.")
    private @Nullable String rejects;

    @Option(names = "--drop-late", description = "Leave late rows out, and only count them.")
    private boolean dropLate;

    /** Whether the user has said what becomes of late rows. Until then, nothing may read them. */
    public boolean claimsLate() {
        return dropLate || lateFile() != null;
    }

    public boolean claimsRejected() {
        return rejects != null;
    }

    public boolean dropsLate() {
        return dropLate;
    }

    @Nullable
    String lateFile() {
        return late != null || dropLate ? late : rejects;
    }

    /** Where a warning sends the user for the late rows. */
    public String whereLate() {
        return lateFile() == null ? "--late FILE would keep them" : "see " + lateFile();
    }

    public String whereRejected() {
        return "see " + rejects;
    }

    void validate() {
        if (dropLate && late != null) {
            throw new IllegalArgumentException("--late keeps the rows that --drop-late leaves out; choose one");
        }
    }

    /** The files by flag. One that both flags name is listed under {@code --late} alone. */
    Map<String, String> written() {
        Map<String, String> files = new LinkedHashMap<>();
        if (late != null) {
            files.put(LATE, late);
        }
        if (rejects != null && !resolved(rejects).equals(resolved(late))) {
            files.put(REJECTS, rejects);
        }
        return files;
    }

    /** Each flag in one fixed spelling, with the empty string for one that is left out. */
    Map<String, String> settings() {
        return Map.of(LATE, resolved(late), REJECTS, resolved(rejects));
    }

    private static String resolved(@Nullable String file) {
        return file == null ? "" : FileInput.resolve(file).toString();
    }
}

package dev.braid.connect.file.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said of an input's late and unreadable rows, and the stop for a row of which they have said
 * nothing. None of this changes the order of the rows, so a job may be restored with another policy.
 *
 * @param divert whether an unreadable row is set aside, rather than the end of the job
 * @param dropUnreadable whether such a row needs only to be counted
 * @param keepLate whether a late row is passed on as well as reported
 * @param dropLate whether a late row needs only to be counted
 * @param skipNulls whether the JSON value null is no row, rather than an unreadable one
 */
public record RowPolicy(
        boolean divert, boolean dropUnreadable, boolean keepLate, boolean dropLate, boolean skipNulls, Wording wording)
        implements Serializable {
    private static final String NOT_OF_TRANSACTIONS = ", unless they belong to a Debezium transaction";

    /** Whether an unreadable row is a null to pass over. It still counts, since a restore resumes by the count. */
    boolean skips(@Nullable Object row) {
        return skipNulls && row instanceof String text && text.strip().equals("null");
    }

    InputException unreadable(String file, long line, String reason) {
        String remedy = wording.pick(
                divert ? "read rejected()" : "call divertUnreadable() and read rejected()",
                divert ? "read the SqlJob's rejected()" : "call the SqlJob's divertUnreadable() and read rejected()",
                "add --rejects FILE",
                "add --rejects FILE");
        return new InputException(at(file, line, reason) + ". To set such rows aside"
                + wording.pick("", NOT_OF_TRANSACTIONS, "", NOT_OF_TRANSACTIONS) + ", " + remedy
                + wording.pick("; to count them only, call dropUnreadable()", ""));
    }

    JobStoppedException late(String file, long line, String reason) {
        String remedy =
                wording.pick("read FileRows.late()", "read the SqlJob's late()", "add --late FILE", "add --late FILE");
        return new JobStoppedException(at(file, line, reason) + ". To set such rows aside, " + remedy
                + "; to count them only, " + wording.pick("call dropLate()", "add --drop-late")
                + "; to use them, start afresh without " + disorder() + ", so that it is measured");
    }

    JobStoppedException outlier(String file, long line, String reason) {
        String remedy = wording.pick(
                "read FileRows.rejected() or late()",
                "read the SqlJob's rejected() or late()",
                "add --rejects FILE or --late FILE",
                "add --rejects FILE or --late FILE");
        return new JobStoppedException(at(file, line, reason) + ". To set such rows aside, " + remedy
                + "; if its time is right, start afresh with " + disorder() + " of at least that lead");
    }

    private String disorder() {
        return wording.pick("a disorder(..)", "a DISORDER", "a --disorder", "a DISORDER");
    }

    private static String at(String file, long line, String reason) {
        return file + ", line " + line + ": " + reason;
    }
}

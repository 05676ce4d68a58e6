package dev.braid.cli.run;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.SerializedThrowable;

/** Why the command cannot go on, in a sentence for its user. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Failure(String sentence) {
        super(sentence);
    }

    public Failure(String sentence, Throwable cause) {
        super(sentence, cause);
    }

    /** The sentence that Flink's layers of exceptions wrap, or failing that their root cause. */
    public static String sentence(Throwable fault) {
        List<Throwable> causes = causes(fault);
        for (Throwable cause : causes) {
            if (cause instanceof Failure
                    || cause instanceof InputException
                    || cause instanceof JobStoppedException
                    || cause instanceof UncheckedIOException) {
                return String.valueOf(cause.getMessage());
            }
        }
        Throwable root = causes.get(causes.size() - 1);
        if (root instanceof AccessDeniedException) {
            return "permission denied: " + root.getMessage();
        }
        if (root instanceof FileAlreadyExistsException) {
            return root.getMessage() + " is in the way";
        }
        if (root instanceof IOException && root.getMessage() != null) {
            return root.getMessage();
        }
        return root + " (BRAID_LOG=warn shows where)";
    }

    /**
     * Whether Flink has refused a checkpoint because it holds the state of an operator that the job lacks. Flink throws
     * a plain {@code IllegalStateException} for that, so only its text tells.
     */
    public static boolean isUnclaimedState(Throwable fault) {
        return sentence(fault).contains("Cannot map checkpoint/savepoint state");
    }

    /** Whether the reader of standard output has gone, as {@code head} does when it has enough. */
    public static boolean isClosedPipe(Throwable fault) {
        return causes(fault).stream()
                .anyMatch(cause -> cause instanceof Failure
                        && "cannot write to standard output: Broken pipe".equals(cause.getMessage()));
    }

    private static List<Throwable> causes(Throwable fault) {
        List<Throwable> causes = new ArrayList<>();
        Throwable cause = fault;
        while (cause != null && !causes.contains(cause)) {
            causes.add(SerializedThrowable.get(cause, Failure.class.getClassLoader()));
            cause = causes.get(causes.size() - 1).getCause();
        }
        return causes;
    }
}

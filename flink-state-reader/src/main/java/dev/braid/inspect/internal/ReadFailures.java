package dev.braid.inspect.internal;

import dev.braid.inspect.UnreadableStateException;
import java.io.EOFException;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.util.ExceptionUtils;

/** Turns what Flink, RocksDB and users' serializers throw into sentences. */
final class ReadFailures {
    private ReadFailures() {}

    static UnreadableStateException refusal(String message) {
        return new UnreadableStateException(message, false, null);
    }

    /** {@code what} is the object of "cannot read". */
    static UnreadableStateException of(String what, Throwable fault) {
        if (fault instanceof UnreadableStateException known) {
            return known;
        }
        String reason;
        if (fault instanceof OutOfMemoryError) {
            reason = "it is damaged, or has a part that is larger than this JVM's heap";
        } else if (fault instanceof EOFException) {
            reason = "it ends early, so it is damaged or incomplete";
        } else if (fault instanceof IOException && fault.getMessage() != null) {
            reason = fault.getMessage();
        } else if (fault instanceof LinkageError) {
            reason = "it needs " + fault.getMessage() + ", which cannot be loaded";
        } else {
            reason = "it is damaged" + detail(fault);
        }
        return new UnreadableStateException("cannot read " + what + ": " + reason, false, fault);
    }

    /** For a failure in a user's serializer. Flink's do not always say which class they miss. */
    static UnreadableStateException ofClasses(String what, Throwable fault) {
        Optional<String> missing = ExceptionUtils.findThrowable(
                        fault,
                        cause -> cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError)
                .map(Throwable::getMessage);
        String reason = missing.map(name -> "the class " + name.replace('/', '.') + " is missing")
                .orElse("the job's classes are missing, or are not those that wrote the state" + detail(fault));
        return new UnreadableStateException("cannot read " + what + ": " + reason, true, fault);
    }

    private static String detail(Throwable fault) {
        return fault.getMessage() == null ? "" : " (" + fault.getMessage() + ")";
    }
}

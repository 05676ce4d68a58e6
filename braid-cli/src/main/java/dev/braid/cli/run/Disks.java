package dev.braid.cli.run;

import java.io.File;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.runtime.checkpoint.CheckpointFailureManager;

/**
 * The places that a job writes to. Flink reports a full disk without the path, and a failed checkpoint without the
 * cause.
 */
final class Disks {
    private static final long NEARLY_EQUAL = 1024 * 1024;

    /** Each path, by the words that name it to the user. */
    private final Map<String, String> places = new LinkedHashMap<>();

    private Optional<String> checkpoints = Optional.empty();

    void add(String label, String path) {
        places.put(label, path);
    }

    /** {@code label} is that of the place where checkpoints go. */
    void checkpointsIn(String label) {
        checkpoints = Optional.of(label);
    }

    /** A failure that names the place and its free space, or the fault itself if it is not a disk's. */
    Exception explain(Exception fault) {
        String sentence = Failure.sentence(fault);
        if (checkpoints.isPresent()
                && sentence.contains(CheckpointFailureManager.EXCEEDED_CHECKPOINT_TOLERABLE_FAILURE_MESSAGE)) {
            String space = freeSpace(checkpoints.get())
                    .map(free -> ", whose disk has " + size(free) + " of space left")
                    .orElse("");
            return new Failure(
                    "cannot write a checkpoint to " + checkpoints.get() + space + " (BRAID_LOG=warn shows the cause)",
                    fault);
        }
        Optional<Long> least = places.keySet().stream()
                .flatMap(label -> freeSpace(label).stream())
                .min(Comparator.naturalOrder());
        boolean full = sentence.contains("No space left on device") || sentence.contains("Disk quota exceeded");
        if (!full || least.isEmpty() || sentence.startsWith("cannot write")) {
            return fault;
        }
        String fullest = places.keySet().stream()
                .filter(label -> freeSpace(label).orElse(Long.MAX_VALUE) < least.get() + NEARLY_EQUAL)
                .collect(Collectors.joining(" or "));
        return new Failure("cannot write to " + fullest + ": " + sentence, fault);
    }

    private Optional<Long> freeSpace(String label) {
        return Optional.ofNullable(places.get(label))
                .flatMap(Folders::local)
                .map(java.nio.file.Path::toFile)
                .filter(File::isDirectory)
                .map(File::getUsableSpace);
    }

    private static String size(long bytes) {
        return bytes < 10 << 20
                ? String.format(Locale.ROOT, "%,d KiB", bytes >> 10)
                : String.format(Locale.ROOT, "%,d MiB", bytes >> 20);
    }
}

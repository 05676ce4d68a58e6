package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileSinks;
import dev.braid.connect.file.internal.Location;
import dev.braid.examples.command.run.PathClashes;
import dev.braid.ttl.internal.Times;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The flags that say what a join reads, and where the rows that it cannot use go. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class InputOptions {
    @Option(
            names = "--left",
            required = true,
            paramLabel = "SRC",
            description = "A delimited or JSON file, gzipped or not, or a folder of them.")
    private String left;

    @Option(names = "--right", required = true, paramLabel = "SRC", description = "The other input.")
    private String right;

    @Option(
            names = "--on",
            required = true,
            paramLabel = "COL[=COL][,...]",
            converter = KeyColumns.Converter.class,
            description = "The key, compared as text. An empty key matches nothing.")
    private KeyColumns on;

    @Option(names = "--left-time", required = true, paramLabel = "COL", description = "A left row's event time.")
    private String leftTime;

    @Option(names = "--right-time", required = true, paramLabel = "COL", description = "A right row's event time.")
    private String rightTime;

    @Option(names = "--time-zone", paramLabel = "ZONE", description = "For times that state none. Default: UTC.")
    private ZoneId zone = ZoneOffset.UTC;

    @Option(
            names = "--time-format",
            paramLabel = "FORMAT",
            description = "Where a file leaves it open: day-first, month-first, epoch-seconds, epoch-millis,"
                    + " epoch-micros, epoch-nanos, or a pattern such as 'dd/MM/yy HH:mm'.")
    private String format = "";

    @Option(names = "--left-time-format", paramLabel = "FORMAT", description = "The same, for the left alone.")
    private @Nullable String leftFormat;

    @Option(names = "--right-time-format", paramLabel = "FORMAT", description = "The same, for the right alone.")
    private @Nullable String rightFormat;

    @Option(
            names = "--disorder",
            paramLabel = "SPAN",
            description = "A row is late if it is more than this behind an earlier row of its file."
                    + " Left out, files are measured first, and none is late.")
    private @Nullable Duration disorder;

    @Option(names = "--late", paramLabel = "FILE", description = "Write late rows here.")
    private @Nullable String late;

    @Option(
            names = "--rejects",
            paramLabel = "FILE",
            description = "Write unreadable rows here. Without it, the first one stops the job.")
    private @Nullable String rejects;

    KeyColumns on() {
        return on;
    }

    @Nullable
    String late() {
        return late;
    }

    @Nullable
    String rejects() {
        return rejects;
    }

    /** {@code folders} are the other paths that the run writes to, by flag. */
    void validate(CommandLine command, Map<String, String> folders) throws IOException {
        Map<String, String> written = new LinkedHashMap<>(folders);
        if (late != null) {
            written.put("--late", late);
        }
        if (rejects != null && !oneFileForBoth()) {
            written.put("--rejects", rejects);
        }
        try {
            PathClashes.refuse(Map.of("--left", left, "--right", right), written);
            leftFile();
            rightFile();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command, e.getMessage(), e);
        }
    }

    Inputs open(StreamExecutionEnvironment env) {
        Inputs inputs = new FileInputs(env, leftFile(), rightFile());
        if (late != null) {
            FileSinks.toFile(oneFileForBoth() ? inputs.late().union(inputs.rejected()) : inputs.late(), late, "late");
        }
        if (rejects != null && !oneFileForBoth()) {
            FileSinks.toFile(inputs.rejected(), rejects, "rejects");
        }
        return inputs;
    }

    /** The flags that decide the results, each in one fixed spelling. */
    Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("--on", on.toString());
        settings.put("--left-time", leftTime);
        settings.put("--right-time", rightTime);
        settings.put("--time-zone", zone.toString());
        settings.put("the left time format", Objects.requireNonNullElse(leftFormat, format));
        settings.put("the right time format", Objects.requireNonNullElse(rightFormat, format));
        settings.put("--disorder", disorder == null ? "" : Times.span(disorder.toMillis()));
        settings.put("--late", late == null ? "" : Location.resolve(late).toString());
        settings.put(
                "--rejects", rejects == null ? "" : Location.resolve(rejects).toString());
        settings.values().removeIf(String::isEmpty);
        return settings;
    }

    private boolean oneFileForBoth() {
        return late != null && rejects != null && Location.resolve(late).equals(Location.resolve(rejects));
    }

    private FileInput<JsonRecord> leftFile() {
        return file(left, on.left(), leftFormat).name("left").time(leftTime);
    }

    private FileInput<JsonRecord> rightFile() {
        return file(right, on.right(), rightFormat).name("right").time(rightTime);
    }

    private FileInput<JsonRecord> file(String path, List<String> keys, @Nullable String ownFormat) {
        FileInput<JsonRecord> input = FileInput.of(path)
                .require(keys.toArray(String[]::new))
                .timeZone(zone)
                .timeFormat(Objects.requireNonNullElse(ownFormat, format));
        if (disorder != null) {
            input.disorder(disorder);
        }
        return rejects == null ? input : input.divertUnreadable();
    }
}

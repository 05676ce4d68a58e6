package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The files that a job reads, each with a checksum of its contents. A restore does not open a file that had been read
 * to its end, so only whoever submits the job can notice that it has changed.
 */
public final class FileChecksums {
    private static final ConfigOption<Map<String, String>> OPTION =
            ConfigOptions.key("braid.file-checksums").mapType().defaultValue(Map.of());

    private FileChecksums() {}

    /** By the path of each input that has been added so far, as the user wrote it. */
    public static Map<String, String> of(StreamExecutionEnvironment env) {
        return env.getConfiguration().get(OPTION);
    }

    public static void add(StreamExecutionEnvironment env, String path, ReadPlan plan) {
        List<List<Long>> files = plan.parts().stream()
                .map(ReadPlan.Part::file)
                .map(file -> List.of(file.location().length(), file.contents().checksum()))
                .toList();
        Map<String, String> all = new TreeMap<>(of(env));
        all.put(
                path,
                Long.toHexString(
                        UUID.nameUUIDFromBytes(files.toString().getBytes(UTF_8)).getLeastSignificantBits()));
        env.configure(new Configuration().set(OPTION, all));
    }
}

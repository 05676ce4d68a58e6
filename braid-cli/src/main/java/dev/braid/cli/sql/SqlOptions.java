package dev.braid.cli.sql;

import dev.braid.cli.run.Flink;
import dev.braid.cli.run.RunOptions;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that only {@code braid sql} has. */
final class SqlOptions {
    @Option(
            names = "--view",
            paramLabel = "NAME",
            description =
                    "Print this view's final rows, or this stream's, and write no topic. Default: the bare SELECTs.")
    @Nullable
    String view;

    @Option(names = "--changes", description = "Print each step's changes instead. An endless view always does.")
    boolean changes;

    @Option(names = "--step-size", paramLabel = "N", description = "The most transactions in a step. Default: 10000.")
    @Nullable
    Long stepSize;

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Where the script's topics are.")
    @Nullable
    KafkaCluster kafka;

    @Option(names = "--serve", paramLabel = "PORT", description = "Answer pull and push queries, until Ctrl-C.")
    @Nullable
    Integer port;

    @Option(
            names = "--drop-old-state",
            description = "On resuming, drop the state of what the script has changed or no longer has.")
    boolean dropOldState;

    /** Throws an IllegalArgumentException for flags that are wrong or do not go together. */
    void validate(RunOptions runOptions) {
        if (stepSize != null && stepSize < 1) {
            throw new IllegalArgumentException("--step-size must be 1 or more");
        }
        if (dropOldState && !runOptions.resumes()) {
            throw new IllegalArgumentException("--drop-old-state applies to a resumed run, so it needs --checkpoints");
        }
        if (port != null && Flink.isCluster()) {
            throw new IllegalArgumentException(
                    "--serve needs the job in this process; on a cluster, write the views to topics and run"
                            + " braid serve");
        }
    }

    /** Returns what the flags and the script ask to have printed. */
    List<SqlRelation> printed(SqlScript script) {
        return view != null
                ? List.of(script.relation(view))
                : script.relations().stream().filter(SqlRelation::isBareQuery).toList();
    }

    /** The flags that decide the results, which a run that resumes must share with the one before. */
    Map<String, String> settings(String checksum) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("the command", "sql");
        settings.put("the checksum of the script", checksum);
        settings.put("--view", Objects.toString(view, ""));
        settings.put("--changes", changes ? "given" : "");
        settings.put("--kafka", Objects.toString(kafka, ""));
        return settings;
    }
}

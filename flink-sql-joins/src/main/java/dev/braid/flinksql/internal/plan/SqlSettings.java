package dev.braid.flinksql.internal.plan;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.memory.BudgetSettings;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.SqlJoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;

/** The {@link FlinkSqlOptions} of one statement, checked. */
public record SqlSettings(
        boolean enabled, Set<SqlJoinKind> skipped, boolean strict, boolean takesOver, boolean isBatch) {
    private static final List<String> KEYS = Stream.of(
                    FlinkSqlOptions.ENABLED, FlinkSqlOptions.SKIP, FlinkSqlOptions.STRICT, FlinkSqlOptions.TAKE_OVER)
            .map(ConfigOption::key)
            .toList();

    /** Throws for a setting that is mistyped, which Flink would ignore. */
    public static SqlSettings of(ReadableConfig config) {
        for (String key : config.toMap().keySet()) {
            if (key.toLowerCase(Locale.ROOT).matches("braid\\.(flink.?)?sql\\b.*") && !KEYS.contains(key)) {
                throw new ValidationException("Braid has no setting " + JobStoppedException.quote(key)
                        + ". Those for Flink SQL are " + String.join(", ", KEYS));
            }
        }
        BudgetSettings.check(config);
        return new SqlSettings(
                flag(config, FlinkSqlOptions.ENABLED),
                Arrays.stream(config.get(FlinkSqlOptions.SKIP).split("[\\s,;\\[\\]]+"))
                        .filter(word -> !word.isEmpty())
                        .map(SqlSettings::kindNamed)
                        .collect(Collectors.toSet()),
                flag(config, FlinkSqlOptions.STRICT),
                flag(config, FlinkSqlOptions.TAKE_OVER),
                config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH);
    }

    private static boolean flag(ReadableConfig config, ConfigOption<Boolean> option) {
        try {
            return config.get(option);
        } catch (IllegalArgumentException unreadable) {
            // Not given as the cause, since the SQL client shows only the innermost.
            throw new ValidationException(option.key() + " is \""
                    + JobStoppedException.quote(config.toMap().get(option.key())) + "\", but must be true or false");
        }
    }

    private static SqlJoinKind kindNamed(String word) {
        return Arrays.stream(SqlJoinKind.values())
                .filter(kind -> kind.name().equalsIgnoreCase(word))
                .findAny()
                .orElseThrow(() -> new ValidationException(FlinkSqlOptions.SKIP.key() + " names \""
                        + JobStoppedException.quote(word) + "\", but the kinds of join are interval, temporal, regular,"
                        + " normalize and other"));
    }
}

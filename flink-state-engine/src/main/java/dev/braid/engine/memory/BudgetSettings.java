package dev.braid.engine.memory;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.EngineOptions;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;

/** Refuses a setting of the budget that is mistyped, which Flink would ignore or restart the job for. */
public final class BudgetSettings {
    private static final List<ConfigOption<?>> OPTIONS = List.of(
            EngineOptions.HEAP_FRACTION,
            EngineOptions.DISK_SIZE,
            EngineOptions.CACHE_SIZE,
            EngineOptions.SPILL_SIZE,
            EngineOptions.PAGE_SIZE);

    private static final List<String> KEYS =
            OPTIONS.stream().map(ConfigOption::key).toList();

    private BudgetSettings() {}

    /** For the job's settings as it is built, and with the TaskManager's as it starts. */
    public static void check(ReadableConfig settings) {
        settings.toMap().keySet().forEach(key -> {
            if (isMeantForTheBudget(key) && !KEYS.contains(key)) {
                throw new JobStoppedException("Braid has no setting " + JobStoppedException.quote(key)
                        + ". Those for its memory and disk are " + String.join(", ", KEYS));
            }
        });
        for (ConfigOption<?> option : OPTIONS) {
            try {
                settings.getOptional(option);
            } catch (IllegalArgumentException unreadable) {
                throw new JobStoppedException(option.key() + " is "
                        + JobStoppedException.quote(settings.toMap().get(option.key())) + ", but must be "
                        + (option.equals(EngineOptions.HEAP_FRACTION)
                                ? "a number such as 0.25"
                                : "a whole number with a unit of Flink's, such as 512mb or 10gb"));
            }
        }
    }

    /** Not every key that starts with Braid's name is refused, since a job may have such keys of its own. */
    private static boolean isMeantForTheBudget(String key) {
        String folded = key.toLowerCase(Locale.ROOT);
        return folded.matches("braid\\.(cache|memory|disk|spill|heap)\\b.*")
                || KEYS.stream().anyMatch(known -> resembles(folded.split("\\.", -1), known.split("\\.", -1)));
    }

    /** Whether each word starts as it should, and has at most one letter too many, too few or wrong, in any order. */
    private static boolean resembles(String[] typed, String[] known) {
        return typed.length == known.length
                && IntStream.range(0, known.length)
                        .allMatch(word -> typed[word].startsWith(known[word].substring(0, 1))
                                && Math.abs(typed[word].length() - known[word].length()) <= 1
                                && strayLetters(typed[word], known[word]) <= 1);
    }

    private static long strayLetters(String typed, String known) {
        return typed.chars().filter(letter -> known.indexOf(letter) < 0).count();
    }
}

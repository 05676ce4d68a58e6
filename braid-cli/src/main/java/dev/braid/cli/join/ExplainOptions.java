package dev.braid.cli.join;

import dev.braid.cli.run.Spans;
import dev.braid.join.JoinType;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags with which an interval or a window join says why each of its unmatched rows is so. */
final class ExplainOptions {
    private static final Duration LEAST_DEFAULT = Duration.ofMinutes(1);

    @Option(
            names = "--explain",
            description = "Add to each unmatched row why it is so, its nearest partner, and how far off that lay.")
    private boolean explain;

    @Option(
            names = "--explain-within",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "How far outside the bounds or the window to look. Default: their width, and at least 1m.")
    private @Nullable Duration within;

    /**
     * How far to look outside bounds of this width, or null without {@code --explain}.
     *
     * @throws IllegalArgumentException if the flags could have no effect
     */
    @Nullable
    Duration margin(JoinType type, Duration width) {
        if (!explain) {
            if (within != null) {
                throw new IllegalArgumentException("--explain-within has no effect without --explain; add that");
            }
            return null;
        }
        if (type == JoinType.INNER || type == JoinType.SEMI) {
            throw new IllegalArgumentException("--explain describes unmatched rows, and --type " + JoinTypes.text(type)
                    + " gives none; use --type left, or another outer or anti type");
        }
        if (within != null) {
            return within;
        }
        return width.compareTo(LEAST_DEFAULT) > 0 ? width : LEAST_DEFAULT;
    }
}

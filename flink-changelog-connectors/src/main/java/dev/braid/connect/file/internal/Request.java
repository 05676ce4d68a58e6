package dev.braid.connect.file.internal;

import dev.braid.connect.internal.TimeReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of an input.
 *
 * @param columns names or paths that must exist, besides the time
 * @param components record components that must each have a column
 * @param disorder in milliseconds; null to measure it
 * @param divert whether an unreadable row is set aside, rather than the end of the job
 * @param keepLate whether a late row is passed on as well as reported
 */
public record Request(
        String path,
        @Nullable String timeColumn,
        TimeReader times,
        List<String> columns,
        List<String> components,
        @Nullable Long disorder,
        boolean divert,
        boolean keepLate) {}

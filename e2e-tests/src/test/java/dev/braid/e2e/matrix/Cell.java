package dev.braid.e2e.matrix;

import dev.braid.connect.JsonRecord;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One join, through one interface, from one format.
 *
 * @param topic where its results go
 * @param keyed whether a record there replaces the last of its key
 * @param result spells a record's value as the oracle does; null if the record is another cell's
 */
record Cell(String name, Join join, String topic, boolean keyed, Function<JsonRecord, @Nullable String> result) {
    /** Reads results whose ids are in these fields. */
    static Function<JsonRecord, @Nullable String> ids(String... fields) {
        return record -> Arrays.stream(fields)
                .map(field -> Objects.requireNonNullElse(record.text(field), "-"))
                .collect(Collectors.joining("+"));
    }
}

package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.internal.TimeReader;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How one input is to be read: all that a survey found out. The same plans always give the same rows in the same order.
 *
 * @param name what late and rejected rows call the input
 */
public record Plan(
        String name, List<Part> parts, @Nullable String timeColumn, TimeReader times, boolean divert, boolean keepLate)
        implements Serializable {

    /**
     * One file of the input.
     *
     * @param earliest no row that is passed on is earlier
     * @param disorder a row further than this behind an earlier one is late
     * @param lag no row that is passed on is further than this behind an earlier one
     */
    public record Part(TextFile file, long earliest, long disorder, long lag) implements Serializable {}

    /** Differs if the files' contents, or anything that decides which rows are read when, differ. */
    public long fingerprint() {
        StringBuilder all = new StringBuilder(timeColumn + "\n" + times);
        for (Part part : parts) {
            TextFile file = part.file();
            all.append('\n')
                    .append(List.of(
                            file.location().length(),
                            file.contents().checksum(),
                            part.earliest(),
                            part.disorder(),
                            part.lag()));
        }
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).getLeastSignificantBits();
    }
}

package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.common.Times;
import dev.braid.connect.spi.TimeReader;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How one input is to be read: all that a survey found out. The same plans always give the same rows in the same order.
 *
 * @param name what late and rejected rows call the input
 */
public record ReadPlan(
        String name, List<Part> parts, @Nullable String timeColumn, TimeReader times, RowPolicy policy)
        implements Serializable {

    /**
     * One file of the input.
     *
     * @param order of its rows, with outliers set apart
     * @param plainOrder of its rows, with none taken for an outlier
     */
    public record Part(TextFile file, Order order, Order plainOrder) implements Serializable {}

    /**
     * How far a file's rows are from the order of their times.
     *
     * @param earliest no row that is passed on is earlier
     * @param disorder a row further than this behind an earlier one is late
     * @param lag no row that is passed on is further than this behind an earlier one
     * @param outliers null if no row is taken for one
     */
    public record Order(
            long earliest,
            long disorder,
            long lag,
            @Nullable Outliers outliers) implements Serializable {
        static final Order TIMELESS = new Order(Times.START, 0, 0, null);
    }

    /** As format 1 of {@link MergeFormat} reads it. */
    ReadPlan withoutOutliers() {
        List<Part> plain = parts.stream()
                .map(part -> new Part(part.file(), part.plainOrder(), part.plainOrder()))
                .toList();
        return new ReadPlan(name, plain, timeColumn, times, policy);
    }

    /** Differs if the files' contents, or the settings for their times, differ. The command stores it. */
    public long fingerprint() {
        StringBuilder all = new StringBuilder(timeColumn + "\n" + times);
        for (Part part : parts) {
            TextFile file = part.file();
            Order order = part.plainOrder();
            all.append('\n')
                    .append(List.of(
                            file.location().length(),
                            file.contents().checksum(),
                            order.earliest(),
                            order.disorder(),
                            order.lag()));
        }
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** A file without rows is of no format. */
    public boolean isJson() {
        for (Part part : parts) {
            if (part.file().header() == null) {
                try (RowReader rows = part.file().open()) {
                    if (rows.next() != null) {
                        return true;
                    }
                } catch (IOException e) {
                    throw TextFile.cannotRead(part.file().name(), e);
                }
            }
        }
        return false;
    }

    public boolean isDelimited() {
        return parts.stream().anyMatch(part -> part.file().header() != null);
    }
}

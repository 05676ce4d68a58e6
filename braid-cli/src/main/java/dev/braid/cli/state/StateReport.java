package dev.braid.cli.state;

import dev.braid.cli.run.Console;
import dev.braid.common.Times;
import dev.braid.inspect.KeySummary;
import dev.braid.inspect.OperatorSummary;
import dev.braid.inspect.SideSummary;
import dev.braid.inspect.StateReader;
import dev.braid.inspect.StoredOperator;
import dev.braid.inspect.StoredRow;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** What {@code braid state} prints. Keys, rows and names are users' text, so control characters are spelled out. */
final class StateReport {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u202a-\\u202e\\u2066-\\u2069]");
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    private final Console console;

    StateReport(Console console) {
        this.console = console;
    }

    void heading(StateReader reader) {
        List<StoredOperator> operators = reader.operators();
        line("Snapshot " + reader.checkpointId() + ": " + counted(operators.size(), "operator") + " with state, "
                + size(operators.stream().mapToLong(StoredOperator::storedBytes).sum()) + " stored");
    }

    void summary(StoredOperator operator, OperatorSummary summary) {
        line("");
        line(operator.uid() + ": " + summary.kind()
                + (summary.settings().isEmpty() ? "" : " (" + summary.settings() + ")") + ", format "
                + summary.format());
        line("  parallelism " + operator.parallelism() + ", " + size(operator.storedBytes()) + " stored"
                + (summary.indexBytes() == 0 ? "" : ", " + size(summary.indexBytes()) + " of indexes"));
        line("  " + closed(summary));
        for (SideSummary side : summary.sides()) {
            line("  " + side.name() + ": " + counted(side.rows(), "row") + ", " + size(side.bytes())
                    + (side.oldest().isPresent() ? ", oldest " + time(side.oldest()) : "")
                    + (side.rowsWithoutKey() == 0 ? "" : ", " + number(side.rowsWithoutKey()) + " not stored by key"));
            for (KeySummary key : side.heaviestKeys()) {
                line("    key " + key.key() + ": " + counted(key.rows(), "row") + ", " + size(key.bytes()));
            }
        }
    }

    void others(List<StoredOperator> operators) {
        if (!operators.isEmpty()) {
            line("");
            line("Other operators");
        }
        for (StoredOperator operator : operators) {
            boolean named = !operator.name().isEmpty() && !operator.name().equals(operator.uid());
            line("  " + operator.uid() + (named ? " (" + operator.name() + ")" : "") + ": parallelism "
                    + operator.parallelism() + ", " + size(operator.storedBytes()) + " stored");
        }
    }

    /** A side has more rows if the list holds more of them than the limit. */
    void rows(StoredOperator operator, String key, List<StoredRow> rows, int limit) {
        if (rows.isEmpty()) {
            console.say("\"%s\" holds no rows under the key %s", operator.uid(), key);
        }
        Map<String, Integer> seen = new HashMap<>();
        for (StoredRow row : rows) {
            if (seen.merge(row.side(), 1, Integer::sum) <= limit) {
                line(row.side() + "  " + time(row.time()) + "  " + row.text());
            } else {
                console.say("%s has more rows than these %d; raise --limit to see them", row.side(), limit);
            }
        }
    }

    /** A view's rows wait in "open-steps", and its clock counts steps. */
    private static String closed(OperatorSummary summary) {
        if (summary.closedThrough().isEmpty()) {
            return "no time has closed";
        }
        boolean inSteps = summary.sides().stream().anyMatch(side -> side.name().equals("open-steps"));
        return "closed through "
                + (inSteps ? "step " + summary.closedThrough().getAsLong() : time(summary.closedThrough()));
    }

    private static String time(OptionalLong time) {
        return time.isPresent() ? Times.instant(time.getAsLong()) : "-";
    }

    private static String counted(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    private static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    private static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %s", bytes / (double) (1L << (10 * unit)), UNITS[unit - 1]);
    }

    private void line(String text) {
        console.print(CONTROL.matcher(text)
                        .replaceAll(control ->
                                String.format("\\\\u%04x", (int) control.group().charAt(0)))
                + "\n");
    }
}

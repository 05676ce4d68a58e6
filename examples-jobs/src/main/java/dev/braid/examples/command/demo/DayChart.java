package dev.braid.examples.command.demo;

import dev.braid.examples.LateFlights.Tally;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A bar for each day, within 80 columns. */
final class DayChart {
    private static final int BAR_WIDTH = 46;
    private static final String EIGHTHS = " ▏▎▍▌▋▊▉█";
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("EEE ppd MMM", Locale.ENGLISH).withZone(ZoneId.of("America/New_York"));

    private static final String BOLD = "1";
    private static final String DIM = "2";
    private static final String RED = "1;31";
    private static final String CYAN = "36";

    private final List<Tally> days;
    private final boolean colours;

    DayChart(List<Tally> days, boolean colours) {
        this.days = days.stream().sorted(Comparator.comparing(Tally::firstDue)).toList();
        this.colours = colours;
    }

    String draw() {
        long most = Math.max(1, days.stream().mapToLong(Tally::notLeft).max().orElse(0));
        StringBuilder chart = new StringBuilder("\n  ")
                .append(styled(BOLD, "Flights that had not left New York an hour after they were due"))
                .append("\n\n");
        for (Tally day : days) {
            boolean grounded = day.notLeft() * 3 > day.flights();
            String label = DAY.format(day.firstDue());
            String count = String.format(Locale.ROOT, "%4d", day.notLeft());
            String share =
                    String.format(Locale.ROOT, "of %3d %3.0f%%", day.flights(), 100.0 * day.notLeft() / day.flights());
            chart.append("  ")
                    .append(grounded ? styled(BOLD, label) : label)
                    .append(' ')
                    .append(styled(grounded ? RED : CYAN, bar(day.notLeft(), most)))
                    .append(' ')
                    .append(grounded ? styled(RED, count) : count)
                    .append(' ')
                    .append(styled(DIM, share))
                    .append('\n');
        }
        return chart.append("\n  ")
                .append(styled(DIM, "A blizzard shut the airports on 8 and 9 February. Data: nycflights13."))
                .append("\n\n")
                .toString();
    }

    private static String bar(long value, long most) {
        int eighths = Math.toIntExact((value * BAR_WIDTH * 8 + most - 1) / most);
        StringBuilder bar = new StringBuilder();
        for (int cell = 0; cell < BAR_WIDTH; cell++) {
            bar.append(EIGHTHS.charAt(Math.max(0, Math.min(8, eighths - 8 * cell))));
        }
        return bar.toString();
    }

    private String styled(String style, String text) {
        return colours ? "\033[" + style + "m" + text + "\033[0m" : text;
    }
}

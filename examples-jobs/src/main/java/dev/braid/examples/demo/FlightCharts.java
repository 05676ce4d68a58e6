package dev.braid.examples.demo;

import dev.braid.examples.LateFlights.Tally;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Bars of the flights that had not left, by day, by weather and by aircraft, within 80 columns. */
final class FlightCharts {
    private static final int WIDTH = 56;
    private static final String EIGHTHS = " ▏▎▍▌▋▊▉█";
    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("EEE ppd MMM", Locale.ENGLISH).withZone(ZoneId.of("America/New_York"));
    private static final String BOLD = "1";
    private static final String DIM = "2";
    private static final String RED = "1;31";
    private static final String CYAN = "36";

    private final List<Tally> tallies;
    private final boolean colours;
    private final StringBuilder out = new StringBuilder();

    FlightCharts(List<Tally> tallies, boolean colours) {
        this.tallies = tallies;
        this.colours = colours;
    }

    String draw() {
        Comparator<Tally> worstFirst =
                Comparator.comparingDouble(FlightCharts::share).reversed();
        chart(
                "Flights that had not left New York an hour after they were due",
                tally -> DAY.format(tally.firstDue()),
                Comparator.comparing(Tally::firstDue),
                Tally::notLeft);
        out.append("\n  ")
                .append(styled(DIM, "A blizzard shut the airports on 8 and 9 February. Data: nycflights13."))
                .append('\n');
        chart(
                "Their share, by the weather at the airport when they were due",
                Tally::weather,
                worstFirst,
                FlightCharts::share);
        chart(
                "Their share, by aircraft (a cancelled flight often names none)",
                Tally::aircraft,
                worstFirst,
                FlightCharts::share);
        return out.append('\n').toString();
    }

    private void chart(
            String title, Function<Tally, String> label, Comparator<Tally> order, ToDoubleFunction<Tally> length) {
        List<Tally> rows =
                tallies.stream().collect(Collectors.toMap(label, tally -> tally, Tally::plus)).values().stream()
                        .sorted(order)
                        .toList();
        double longest = rows.stream().mapToDouble(length).max().orElse(0);
        int labelWidth = rows.stream().map(label).mapToInt(String::length).max().orElse(1);
        out.append("\n  ").append(styled(BOLD, title)).append("\n\n");
        for (Tally row : rows) {
            boolean grounded = row.notLeft() * 3 > row.flights();
            String name = String.format("%-" + labelWidth + "s", label.apply(row));
            String count = String.format(Locale.ROOT, "%4d", row.notLeft());
            String bar = bar(longest == 0 ? 0 : length.applyAsDouble(row) / longest, WIDTH - labelWidth);
            out.append("  ")
                    .append(String.join(
                            " ",
                            grounded ? styled(BOLD, name) : name,
                            styled(grounded ? RED : CYAN, bar),
                            grounded ? styled(RED, count) : count,
                            styled(DIM, String.format(Locale.ROOT, "of %5d %3.0f%%", row.flights(), 100 * share(row)))))
                    .append('\n');
        }
    }

    private static double share(Tally tally) {
        return (double) tally.notLeft() / tally.flights();
    }

    private static String bar(double fraction, int cells) {
        int eighths = (int) Math.ceil(fraction * cells * 8);
        StringBuilder bar = new StringBuilder();
        for (int cell = 0; cell < cells; cell++) {
            bar.append(EIGHTHS.charAt(Math.max(0, Math.min(8, eighths - 8 * cell))));
        }
        return bar.toString();
    }

    private String styled(String style, String text) {
        return colours ? "\033[" + style + "m" + text + "\033[0m" : text;
    }
}

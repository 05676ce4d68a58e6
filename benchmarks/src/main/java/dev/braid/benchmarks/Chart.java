package dev.braid.benchmarks;

import static dev.braid.benchmarks.Table.format;

import java.util.List;

/** Draws each workload's ratio as a bar on a logarithmic scale, from 1x, so a loss points left. */
final class Chart {
    private static final int WIDTH = 780;
    private static final int ROW = 30;
    private static final int TOP = 56;
    private static final int AT_ONE = 290;
    private static final int DECADE = 180;

    private Chart() {}

    static String of(List<Comparison> comparisons) {
        List<Comparison> drawn =
                comparisons.stream().filter(each -> each.rival().isPresent()).toList();
        int bottom = TOP + ROW * drawn.size();
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
                        + " font-size='13'>%n<rect width='100%%' height='100%%' fill='white'/>%n",
                WIDTH, bottom + 30));
        svg.append(text(12, 22, "start", "Task-thread CPU for each row: Flink's own join over Braid"));
        svg.append(text(12, 40, "start", "Longer is better. The mark is the tuned target."));
        for (int tick : new int[] {1, 3, 10, 30, 100}) {
            svg.append(box(x(tick), TOP, 1, bottom - TOP, "#ddd"));
            svg.append(text(x(tick), bottom + 18, "middle", tick + "x"));
        }
        int y = TOP;
        for (Comparison each : drawn) {
            double ratio = each.ratio(Measurement::taskThreadCpu);
            svg.append(text(12, y + 19, "start", each.title()));
            svg.append(box(
                    Math.min(AT_ONE, x(ratio)), y + 6, Math.abs(x(ratio) - AT_ONE), 18, ratio < 1 ? "#c55" : "#58b"));
            if (each.target.tuned() > 0) {
                svg.append(box(x(each.target.tuned()) - 1, y + 3, 2, 24, "#222"));
            }
            svg.append(text(WIDTH - 12, y + 19, "end", format("%.1fx", ratio)));
            y += ROW;
        }
        return svg + "</svg>\n";
    }

    private static int x(double ratio) {
        return AT_ONE + (int) Math.round(DECADE * Math.log10(ratio));
    }

    private static String text(int x, int y, String anchor, String words) {
        return format("<text x='%d' y='%d' text-anchor='%s'>%s</text>%n", x, y, anchor, words);
    }

    private static String box(int x, int y, int width, int height, String colour) {
        return format("<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>%n", x, y, width, height, colour);
    }
}

package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A Markdown page with marked places for the figures, whose charts lie beside it. */
record FiguresPage(Path file) {
    private static final String END = "<!-- to here -->\n";

    /** The figures of some workloads. A run that has none of them leaves their section as it is. */
    private enum Section {
        BRAIDS_API("<!-- Written by benchmarks/run, from here -->\n", "speed.svg"),
        FLINK_SQL("<!-- Written by benchmarks/run for Flink SQL, from here -->\n", "speed-flink-sql.svg");

        final String begin;
        final String chart;

        Section(String begin, String chart) {
            this.begin = begin;
            this.chart = chart;
        }

        static Section of(Workload workload) {
            return workload.isFlinkSql() ? FLINK_SQL : BRAIDS_API;
        }
    }

    /** Checked before the run, so that its figures are not lost for want of a place. */
    void requirePlaces(List<Workload> workloads) throws IOException {
        String text = Files.isRegularFile(file) ? Files.readString(file) : "";
        for (Workload workload : workloads) {
            String begin = Section.of(workload).begin;
            if (!text.contains(begin) || text.indexOf(END, text.indexOf(begin)) < 0) {
                throw new IllegalArgumentException("%s has no place for the figures of %s, between the lines %s and %s"
                        .formatted(file, workload.name(), begin.strip(), END.strip()));
            }
        }
    }

    void write(Report report) throws IOException {
        for (Section section : Section.values()) {
            List<Comparison> own = report.comparisons().stream()
                    .filter(each -> Section.of(each.workload) == section)
                    .toList();
            if (!own.isEmpty()) {
                write(section, new Report(own, report.fills()));
            }
        }
    }

    private void write(Section section, Report report) throws IOException {
        String figures = chart(section.chart, "Braid's lead in each workload", LeadChart.of(report.comparisons()));
        Optional<String> growth = GrowthChart.of(report.comparisons());
        if (growth.isPresent()) {
            figures += chart("growth.svg", "CPU for each row against live state", growth.get());
        }
        String old = Files.readString(file);
        int from = old.indexOf(section.begin) + section.begin.length();
        Files.writeString(
                file, old.substring(0, from) + "\n" + figures + report.text() + old.substring(old.indexOf(END, from)));
    }

    /** Writes the drawing, and returns the Markdown that shows it. */
    private String chart(String name, String caption, String svg) throws IOException {
        Files.writeString(file.resolveSibling(name), svg);
        return "![" + caption + "](" + name + ")\n\n";
    }
}

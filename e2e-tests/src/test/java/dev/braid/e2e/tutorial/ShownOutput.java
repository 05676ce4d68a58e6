package dev.braid.e2e.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What the tutorial says that a script prints. Records are shown whole. Of other output the page shows some lines, in
 * which {@code …} stands for any text and {@code JOB_ID} for a job's id.
 */
record ShownOutput(List<String> lines, boolean isWhole) {
    static final ShownOutput NONE = new ShownOutput(List.of(), false);
    static final String JOB_ID = "JOB_ID";
    static final Pattern ANY_JOB_ID = Pattern.compile("\\p{XDigit}{32}");

    void assertShownIn(String printed) {
        if (isWhole) {
            assertThat(printed.lines()).containsExactlyElementsOf(lines);
        } else {
            assertThat(printed).containsPattern(pattern());
        }
    }

    boolean isShownIn(String printed) {
        return pattern().matcher(printed).find();
    }

    /** Finds the lines in their order, with any others between them. */
    private Pattern pattern() {
        List<String> patterns = lines.stream()
                .map(line -> "^" + Pattern.quote(line) + "$")
                .map(line -> line.replace("…", "\\E.*\\Q").replace(JOB_ID, "\\E" + ANY_JOB_ID + "\\Q"))
                .toList();
        return Pattern.compile(String.join("(?s:.*)", patterns), Pattern.MULTILINE);
    }
}

package dev.braid.e2e.tutorial;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One thing that the tutorial has its reader do. Every fenced block of the page is part of one. */
sealed interface TutorialStep {
    /** A block that follows the line "Write `path`:". */
    record WriteFile(String path, String text) implements TutorialStep {}

    /** A {@code diff} block that follows the line "Change `path`:". */
    record ChangeFile(String path, String before, String after) implements TutorialStep {}

    /** An {@code sh} block, with the block of output that follows it directly, if there is one. */
    record RunScript(String script, ShownOutput output) implements TutorialStep {}

    /** Refuses a block that belongs to no step, since nothing would test it. */
    static List<TutorialStep> parse(String page) {
        Pattern blocks = Pattern.compile("(?m)^(.*)\n\n(?=```\\w)");
        List<TutorialStep> steps = new ArrayList<>();
        for (MatchResult block : blocks.matcher(page).results().toList()) {
            String lineBefore = block.group(1);
            int start = page.indexOf('\n', block.end()) + 1;
            String language = page.substring(block.end() + "```".length(), start - 1);
            String text = page.substring(start, page.indexOf("```", start));
            Matcher file = Pattern.compile("(Write|Change) `(.+)`:").matcher(lineBefore);
            if (file.matches()) {
                steps.add(
                        file.group(1).equals("Write")
                                ? new WriteFile(file.group(2), text)
                                : new ChangeFile(file.group(2), side(text, '-'), side(text, '+')));
            } else if (language.equals("sh")) {
                steps.add(new RunScript(text, ShownOutput.NONE));
            } else if (Set.of("text", "json").contains(language)
                    && lineBefore.equals("```")
                    && steps.get(steps.size() - 1) instanceof RunScript run) {
                ShownOutput output = new ShownOutput(text.lines().toList(), language.equals("json"));
                steps.set(steps.size() - 1, new RunScript(run.script(), output));
            } else {
                throw new IllegalArgumentException("This block is no file, script or output of a script:\n" + text);
            }
        }
        return steps;
    }

    private static String side(String diff, char mark) {
        return String.join(
                "\n",
                diff.lines()
                        .filter(line -> line.charAt(0) == mark)
                        .map(line -> line.substring(1))
                        .toList());
    }
}

package dev.braid.flinksql.internal.plan;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the descriptions that Flink's planner gives its steps, such as "[5]:IntervalJoin(joinType=…". */
final class StepDescriptions {
    /** The node's number is left out if {@code table.exec.simplify-operator-name-enabled} is false. */
    private static final String NUMBER = "^(\\[\\d+]:)?";

    private final Pattern pattern;

    /** @param names a pattern for the names of the nodes to find */
    StepDescriptions(String names) {
        pattern = Pattern.compile(NUMBER + "(" + names + ")");
    }

    /** The name of the described node, if it is one of those to find. */
    Optional<String> nodeOf(@Nullable String description) {
        Matcher node = pattern.matcher(String.valueOf(description));
        return node.lookingAt() ? Optional.of(node.group(2)) : Optional.empty();
    }

    /** The description with a prefix before the node's name. */
    static String prefixed(String description, String prefix) {
        return description.replaceFirst(NUMBER, "$1" + prefix);
    }
}

package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.mended;
import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import dev.braid.connect.InputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** The functions of regular expressions, each of which runs as a {@link BoundedMatch}. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class RegexScalars {
    static final List<ScalarForm> FORMS = List.of(
            mended(
                    "REGEXP_EXTRACT(pattern VARCHAR, text VARCHAR, [group BIGINT]) VARCHAR",
                    "The first match, or that group of it. Null if there is none. Of two arguments, a"
                            + " constant is the pattern",
                    a -> groups(a, matcher -> matcher.find() ? matcher.group((int) a.whole(2, 0)) : null)),
            own(
                    "REGEXP_EXTRACT_ALL(pattern VARCHAR, text VARCHAR, [group BIGINT]) ARRAY<VARCHAR>",
                    "Every match, or that group of each",
                    a -> groups(a, matcher -> all(matcher, (int) a.whole(2, 0)))),
            standard(
                    "REGEXP_LIKE(text, pattern, [flags])",
                    "Whether a part of it matches. The flag `i` ignores letter case"),
            standard(
                    "REGEXP_REPLACE(text, pattern, replacement)", "With every match replaced. `$1` stands for a group"),
            own(
                    "REGEXP_SPLIT_TO_ARRAY(text VARCHAR, pattern VARCHAR) ARRAY<VARCHAR>",
                    "The pieces between the matches, empty ones too",
                    a -> BoundedMatch.run(Patterns.java(a.text(1)), a.text(0), matcher -> split(a.text(0), matcher))),
            standard(
                    "REGEXP_SUBSTR(text, pattern, [start, [occurrence]])",
                    "A match, or its group if the pattern has one. Null if there is none"));

    private RegexScalars() {}

    private static @Nullable Object groups(ScalarArguments a, Function<Matcher, @Nullable Object> search) {
        if (a.whole(2, 0) < 0) {
            throw new InputException("groups count from 1, and 0 is the whole match");
        }
        return BoundedMatch.run(
                Patterns.java(a.text(0)),
                a.text(1),
                matcher -> a.whole(2, 0) > matcher.groupCount() ? null : search.apply(matcher));
    }

    private static Object all(Matcher matcher, int group) {
        List<@Nullable String> found = new ArrayList<>();
        double length = 0;
        while (matcher.find()) {
            // A group in a lookahead may take in the rest of the text each time.
            length += matcher.end(group) - matcher.start(group);
            ComputedSizes.requireShort(length);
            ComputedSizes.requireFew(found.size() + 1d);
            found.add(matcher.group(group));
        }
        return Collections.unmodifiableList(found);
    }

    /** An empty match splits nothing off either end, nor a character in half. */
    private static Object split(String text, Matcher matcher) {
        List<String> pieces = new ArrayList<>();
        int done = 0;
        while (matcher.find()) {
            int end = matcher.end();
            if (matcher.start() < end
                    || (end > 0 && end < text.length() && !Character.isLowSurrogate(text.charAt(end)))) {
                pieces.add(text.substring(done, matcher.start()));
                ComputedSizes.requireFew(pieces.size() + 1d);
                done = end;
            }
        }
        pieces.add(text.substring(done));
        return Collections.unmodifiableList(pieces);
    }
}

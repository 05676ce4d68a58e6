package dev.braid.view.sql.internal.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.view.sql.internal.scalar.Patterns.Syntax;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.calcite.runtime.SqlFunctions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Stored views were computed with Calcite's own functions, so the bounded ones must give the same. */
class PatternsTest {
    private final Random random = new Random(11);

    @Test
    void likeAgreesWithCalcite() {
        var calcite = new SqlFunctions.LikeFunction();
        int matched = 0;
        for (int round = 0; round < 20_000; round++) {
            String text = pick("a", "a", "b", "A", "%", ".", "😀");
            String pattern = pick("a", "b", "%", "%", "%", "_", ".", "\\", "😀");
            same(text, pattern, () -> Patterns.matches(Syntax.LIKE, text, pattern), () -> calcite.like(text, pattern));
            same(
                    text,
                    pattern,
                    () -> Patterns.matches(Syntax.ILIKE, text, pattern, "\\"),
                    () -> calcite.ilike(text, pattern, "\\"));
            matched += calcite.like(text, pattern) ? 1 : 0;
        }
        assertThat(matched).isGreaterThan(1_000);
    }

    @Test
    void anUnderscoreMatchesALineBreak() {
        assertThat(Patterns.matches(Syntax.LIKE, "a\nb", "a_b")).isEqualTo(true);
    }

    @Test
    void regularExpressionsAgreeWithCalcite() {
        var calcite = new SqlFunctions.RegexFunction();
        var similar = new SqlFunctions.SimilarFunction();
        var posix = new SqlFunctions.PosixRegexFunction();
        for (int round = 0; round < 2_000; round++) {
            String text = pick("a", "a", "b", "A", "\n");
            String regex = pick("a", "b", ".", "a*", "(a|b)", "$", "^", "(?=b)", "\\1", "%", "[^a]");
            int from = random.nextInt(4);
            int nth = random.nextInt(3);
            same(text, regex, () -> Patterns.contains(Syntax.JAVA, text, regex), () -> calcite.rlike(text, regex));
            same(
                    text,
                    regex,
                    () -> Patterns.contains(Syntax.JAVA, text, regex, "imn"),
                    () -> calcite.regexpLike(text, regex, "imn"));
            same(
                    text,
                    regex,
                    () -> Patterns.extract(Syntax.JAVA, text, regex, from, nth),
                    () -> calcite.regexpExtract(text, regex, from, nth));
            same(
                    text,
                    regex,
                    () -> Patterns.replace(Syntax.JAVA, text, regex, "<$1>"),
                    () -> calcite.regexpReplace(text, regex, "<$1>"));
            same(text, regex, () -> Patterns.matches(Syntax.SIMILAR, text, regex), () -> similar.similar(text, regex));
            same(
                    text,
                    regex,
                    () -> Patterns.contains(Syntax.POSIX_ANY_CASE, text, regex),
                    () -> posix.posixRegexInsensitive(text, regex));
        }
    }

    private String pick(String... pieces) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(6); left > 0; left--) {
            text.append(pieces[random.nextInt(pieces.length)]);
        }
        return text.toString();
    }

    private static void same(
            String text, String pattern, Supplier<@Nullable Object> ours, Supplier<@Nullable Object> calcites) {
        assertThat(outcome(ours)).as("%s on %s", pattern, text).isEqualTo(outcome(calcites));
    }

    private static String outcome(Supplier<@Nullable Object> function) {
        try {
            return "gave " + function.get();
        } catch (RuntimeException e) {
            return "failed";
        }
    }
}

package dev.braid.view.sql.internal.scalar;

import com.google.common.base.Throwables;
import dev.braid.connect.InputException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs Java's matcher within a number of steps, and with enough stack. A linear-time engine such as RE2 would need
 * neither, but it has no lookaround or back references, and gives {@code $}, {@code .} and nested classes other
 * meanings: a stored row must give the same value when it is deleted.
 */
final class BoundedMatch {
    /** Looks at a character: about a second. It is a count and not a time, so that a row always fares alike. */
    private static final long MOST_STEPS = 200_000_000;

    /** The matcher recurses for each repetition of a group. This stack holds one for each of so many characters. */
    private static final int LONGEST_DEEP_TEXT = 100_000;

    private static final long DEEP_STACK_BYTES = 256L << 20;

    private BoundedMatch() {}

    /** The search may be run twice, each time with a new matcher. */
    static @Nullable Object run(Pattern pattern, String text, Function<Matcher, @Nullable Object> search) {
        try {
            return search.apply(pattern.matcher(new Counted(text)));
        } catch (StackOverflowError e) {
            if (text.length() > LONGEST_DEEP_TEXT) {
                throw tooDeep();
            }
            return runDeep(pattern, text, search);
        }
    }

    private static @Nullable Object runDeep(Pattern pattern, String text, Function<Matcher, @Nullable Object> search) {
        try {
            return CompletableFuture.<@Nullable Object>supplyAsync(
                            () -> search.apply(pattern.matcher(new Counted(text))),
                            work -> new Thread(null, work, "Braid's deep match", DEEP_STACK_BYTES).start())
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof StackOverflowError) {
                throw tooDeep();
            }
            if (e.getCause() != null) {
                Throwables.throwIfUnchecked(e.getCause());
            }
            throw e;
        }
    }

    private static InputException tooDeep() {
        return new InputException("a pattern may repeat a group over " + LONGEST_DEEP_TEXT
                + " characters; a class such as [ab]* has no such limit");
    }

    private static final class Counted implements CharSequence {
        private final String text;
        private long steps;

        Counted(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            if (++steps > MOST_STEPS) {
                throw new InputException("the pattern backtracks too much: a match may take " + MOST_STEPS + " steps");
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}

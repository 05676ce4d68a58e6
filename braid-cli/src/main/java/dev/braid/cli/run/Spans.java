package dev.braid.cli.run;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Durations as flags spell them: {@code 90s}, {@code -5m}, {@code 1h30m}, {@code 0}. */
public final class Spans {
    private static final Pattern PART = Pattern.compile("(\\d++)(ms|s|m|h|d)");
    private static final Pattern WHOLE = Pattern.compile("[+-]?(?:0|(?:" + PART + ")++)");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Spans() {}

    public static Duration parse(String text) {
        String span = text.strip();
        if (!WHOLE.matcher(span).matches()) {
            throw new TypeConversionException(
                    "'" + text + "' is not a duration; use a whole number and ms, s, m, h or d, such as 90s");
        }
        try {
            long millis = 0;
            for (Matcher part = PART.matcher(span); part.find(); ) {
                long unit = MILLIS.getOrDefault(part.group(2), 0L);
                millis = Math.addExact(millis, Math.multiplyExact(Long.parseLong(part.group(1)), unit));
            }
            return Duration.ofMillis(span.startsWith("-") ? -millis : millis);
        } catch (ArithmeticException | NumberFormatException e) {
            throw new TypeConversionException("'" + text + "' is too long a duration");
        }
    }

    /** For a flag that takes more than zero. */
    public static final class Positive implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            Duration span = parse(text);
            if (span.isNegative() || span.isZero()) {
                throw new TypeConversionException("'" + text + "' is not positive; use 1ms or more");
            }
            return span;
        }
    }
}

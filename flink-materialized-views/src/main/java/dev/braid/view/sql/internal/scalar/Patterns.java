package dev.braid.view.sql.internal.scalar;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.braid.connect.InputException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.calcite.runtime.Like;
import org.jspecify.annotations.Nullable;

/**
 * LIKE and the regular expressions, for generated code. They mean what Calcite's do, but run as a {@link BoundedMatch}.
 * Each takes its {@link Syntax}, the text and the pattern, and gives null if any argument is null.
 */
public final class Patterns {
    private static final int LONGEST_PATTERN = 100_000;
    private static final int CACHED_CHARACTERS = 1_000_000;

    /** About what a compiled pattern takes beside its characters, in those. */
    private static final int OVERHEAD = 100;

    private static final Cache<Source, Pattern> COMPILED = CacheBuilder.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .<Source, Pattern>weigher((source, pattern) -> source.pattern.length() + OVERHEAD)
            .build();

    private Patterns() {}

    /** The language of a pattern. */
    public enum Syntax {
        LIKE,
        ILIKE,
        SIMILAR,
        POSIX,
        POSIX_ANY_CASE,
        JAVA
    }

    /** The option is the escape character of LIKE and SIMILAR TO, or the flags of REGEXP_LIKE. */
    private record Source(
            Syntax syntax, String pattern, @Nullable String option) {}

    public static @Nullable Object matches(Object syntax, @Nullable Object text, @Nullable Object pattern) {
        return text == null || pattern == null
                ? null
                : BoundedMatch.run(compiled(syntax, pattern, null), (String) text, Matcher::matches);
    }

    public static @Nullable Object matches(
            Object syntax, @Nullable Object text, @Nullable Object pattern, @Nullable Object escape) {
        return text == null || pattern == null || escape == null
                ? null
                : BoundedMatch.run(compiled(syntax, pattern, escape), (String) text, Matcher::matches);
    }

    public static @Nullable Object contains(Object syntax, @Nullable Object text, @Nullable Object pattern) {
        return contains(syntax, text, pattern, "");
    }

    public static @Nullable Object contains(
            Object syntax, @Nullable Object text, @Nullable Object pattern, @Nullable Object flags) {
        return text == null || pattern == null || flags == null
                ? null
                : BoundedMatch.run(compiled(syntax, pattern, flags), (String) text, Matcher::find);
    }

    public static @Nullable Object lacks(Object syntax, @Nullable Object text, @Nullable Object pattern) {
        return contains(syntax, text, pattern) instanceof Boolean found ? !found : null;
    }

    public static @Nullable Object extract(Object syntax, @Nullable Object text, @Nullable Object pattern) {
        return extract(syntax, text, pattern, 1, 1);
    }

    public static @Nullable Object extract(
            Object syntax, @Nullable Object text, @Nullable Object pattern, @Nullable Object position) {
        return extract(syntax, text, pattern, position, 1);
    }

    /** The pattern's one group if it has any, or else the whole match. Both numbers count from 1. */
    public static @Nullable Object extract(
            Object syntax,
            @Nullable Object text,
            @Nullable Object pattern,
            @Nullable Object position,
            @Nullable Object occurrence) {
        if (!(text instanceof String whole)
                || pattern == null
                || !(position instanceof Number from)
                || !(occurrence instanceof Number wanted)) {
            return null;
        }
        Pattern compiled = compiled(syntax, pattern, "");
        if (from.longValue() < 1 || wanted.longValue() < 1) {
            throw new InputException("the position and the occurrence count from 1");
        }
        if (from.longValue() > TextScalars.length(whole)) {
            return null;
        }
        return BoundedMatch.run(compiled, whole, matcher -> {
            if (matcher.groupCount() > 1) {
                throw new InputException("the pattern may have one group, and has " + matcher.groupCount());
            }
            matcher.region(whole.offsetByCodePoints(0, from.intValue() - 1), whole.length());
            for (long found = 0; found < wanted.longValue(); found++) {
                if (!matcher.find()) {
                    return null;
                }
            }
            return matcher.group(matcher.groupCount());
        });
    }

    public static @Nullable Object replace(
            Object syntax, @Nullable Object text, @Nullable Object pattern, @Nullable Object replacement) {
        if (text == null || pattern == null || replacement == null) {
            return null;
        }
        return BoundedMatch.run(compiled(syntax, pattern, ""), (String) text, matcher -> {
            StringBuilder result = new StringBuilder();
            while (matcher.find()) {
                matcher.appendReplacement(result, (String) replacement);
                ComputedSizes.requireShort(result.length());
            }
            return matcher.appendTail(result).toString();
        });
    }

    static Pattern java(String pattern) {
        return compiled(Syntax.JAVA, pattern, "");
    }

    private static Pattern compiled(Object syntax, Object pattern, @Nullable Object option) {
        Source source = new Source((Syntax) syntax, (String) pattern, (String) option);
        Pattern compiled = COMPILED.getIfPresent(source);
        if (compiled == null) {
            if (source.pattern.length() > LONGEST_PATTERN) {
                throw new InputException("a pattern may have " + LONGEST_PATTERN + " characters");
            }
            try {
                compiled = compile(source);
            } catch (PatternSyntaxException e) {
                throw new InputException("the pattern is not valid: " + e.getDescription(), e);
            }
            COMPILED.put(source, compiled);
        }
        return compiled;
    }

    private static Pattern compile(Source source) {
        String pattern = source.pattern;
        return switch (source.syntax) {
            case LIKE -> Pattern.compile(like(pattern, source.option), Pattern.DOTALL);
            case ILIKE ->
                Pattern.compile(
                        like(pattern, source.option), Pattern.DOTALL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
            case SIMILAR ->
                Pattern.compile((String) calcite("sqlToRegexSimilar", pattern, CharSequence.class, source.option));
            case POSIX, POSIX_ANY_CASE ->
                Pattern.compile(
                        ((Pattern) calcite("posixRegexToPattern", pattern, boolean.class, true)).pattern(),
                        flags(source.syntax == Syntax.POSIX ? "" : "i"));
            case JAVA -> Pattern.compile(pattern, flags(Objects.requireNonNull(source.option)));
        };
    }

    /** The first place for a piece between two % is as good as any later one, so its group never backtracks. */
    private static String like(String pattern, @Nullable String escape) {
        if (escape != null && escape.length() != 1) {
            throw new InputException("an ESCAPE is one character");
        }
        List<StringBuilder> pieces = new ArrayList<>(List.of(new StringBuilder()));
        for (int i = 0; i < pattern.length(); i++) {
            char next = pattern.charAt(i);
            boolean escaped = escape != null && next == escape.charAt(0);
            if (escaped) {
                if (++i == pattern.length() || ("_%" + escape).indexOf(pattern.charAt(i)) < 0) {
                    throw new InputException("the pattern is not valid: " + escape + " goes before _, % or itself");
                }
                next = pattern.charAt(i);
            }
            StringBuilder piece = pieces.get(pieces.size() - 1);
            if (next == '%' && !escaped) {
                pieces.add(new StringBuilder());
            } else if (next == '_' && !escaped) {
                piece.append('.');
            } else {
                piece.append(next < 128 && !Character.isLetterOrDigit(next) ? "\\" : "")
                        .append(next);
            }
        }
        StringBuilder regex = pieces.get(0);
        for (int i = 1; i < pieces.size(); i++) {
            regex.append(i == pieces.size() - 1 ? ".*" + pieces.get(i) : "(?>.*?" + pieces.get(i) + ")");
        }
        return regex.toString();
    }

    private static int flags(String letters) {
        int flags = 0;
        for (int i = 0; i < letters.length(); i++) {
            flags = switch (letters.charAt(i)) {
                case 'i' -> flags | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
                case 'c' -> flags & ~Pattern.CASE_INSENSITIVE;
                case 'n' -> flags | Pattern.DOTALL;
                case 's' -> flags & ~Pattern.DOTALL;
                case 'm' -> flags | Pattern.MULTILINE;
                case 'g' -> flags;
                default -> throw new InputException("the flags are i, c, n, s, m and g");
            };
        }
        return flags;
    }

    /** Calcite's translations of these syntaxes are not public, and its functions that use them take no bound. */
    private static Object calcite(String name, String pattern, Class<?> optionType, @Nullable Object option) {
        try {
            Method translation = Like.class.getDeclaredMethod(name, String.class, optionType);
            translation.setAccessible(true);
            return translation.invoke(null, pattern, option);
        } catch (InvocationTargetException e) {
            throw new InputException(
                    "the pattern is not valid: " + e.getTargetException().getMessage(), e);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Calcite has no Like." + name, e);
        }
    }
}

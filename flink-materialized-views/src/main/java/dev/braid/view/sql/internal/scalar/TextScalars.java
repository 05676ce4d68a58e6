package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.mended;
import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import com.google.common.math.LongMath;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.Json;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions of text, which count in code points where Java and Calcite count in halves of some. */
@SuppressWarnings("serial") // A body is serialized only with its job.
public final class TextScalars {
    /** SUBSTRING with commas, which is ksqlDB's. */
    public static final List<ScalarForm> SUBSTRING = ScalarForm.all(
            mended("SUBSTRING(text VARCHAR, start BIGINT, [length BIGINT]) VARCHAR", "", TextScalars::fromEitherEnd)
                    .andOfBytes());

    static final List<ScalarForm> FORMS = ScalarForm.all(
            standard("ASCII(text)", "The code point of the first character, or 0"),
            mended("CHAR_LENGTH(text VARCHAR) INT", "The number of characters, or of bytes", a -> length(a.text(0)))
                    .andOfBytes(),
            standard("CHARACTER_LENGTH(text)", "The same as `CHAR_LENGTH`"),
            own(
                    "CHR(code BIGINT) VARCHAR",
                    "The character of a code point, or null",
                    a -> isCharacter(a.whole(0)) ? Character.toString((int) a.whole(0)) : null),
            own(
                    "CHR(escapes VARCHAR) VARCHAR",
                    "The characters of text such as `'\\u597d'`, or null",
                    a -> unescaped(a.text(0))),
            mended(
                            "CONCAT([text VARCHAR, …]) VARCHAR",
                            "One after the other, without the nulls. With `||` a null makes the result null",
                            a -> joined("", a.all()))
                    .takingNulls()
                    .andOwnOfBytes(),
            mended(
                            "CONCAT_WS(separator VARCHAR, [text VARCHAR, …]) VARCHAR",
                            "The same with a separator, and null if that is",
                            a -> a.isNull(0) ? null : joined(a.text(0), a.all().subList(1, a.size())))
                    .takingNulls()
                    .andOwnOfBytes(),
            standard("CONVERT(text, from_charset, to_charset)", "Its bytes in one character set, read in the other"),
            own(
                            "ELT(place BIGINT, [text VARCHAR, …]) VARCHAR",
                            "The text at that place, or null",
                            a -> a.isNull(0) || a.whole(0) < 1 || a.whole(0) >= a.size()
                                    ? null
                                    : a.get((int) a.whole(0)))
                    .takingNulls(),
            standard("ENDS_WITH(text, end)", "Whether it ends so"),
            own(
                            "FIELD(wanted VARCHAR, [text VARCHAR, …]) INT",
                            "The place of the first that is equal, or 0",
                            a -> a.isNull(0) ? 0 : a.all().subList(1, a.size()).indexOf(a.get(0)) + 1)
                    .takingNulls(),
            mended(
                    "INITCAP(text VARCHAR) VARCHAR",
                    "Each run of letters and digits in lower case, but for its first",
                    a -> capitalized(a.text(0))),
            standard(
                    "INSTR(text, part, [start, [occurrence]])",
                    "The place of a part, or 0. A negative start counts and searches from the end"),
            standard("LCASE(text)", "The same as `LOWER`"),
            mended(
                            "LEFT(text VARCHAR, length BIGINT) VARCHAR",
                            "The first characters",
                            a -> cut(a.text(0), 0, a.whole(1)))
                    .andOfBytes(),
            standard("LEN(text)", "The same as `CHAR_LENGTH`"),
            standard("LENGTH(text)", "The same as `CHAR_LENGTH`"),
            standard("LOWER(text)", "In lower case"),
            mended(
                            "LPAD(text VARCHAR, length BIGINT, [padding VARCHAR]) VARCHAR",
                            "Cut, or padded on the left with spaces unless stated. Null for a negative length or"
                                    + " empty padding",
                            a -> padded(a.text(0), a.whole(1), a.text(2, " "), true))
                    .andOfBytes(),
            standard("LTRIM(text)", "Without leading spaces"),
            Masks.forms(),
            standard("MD5(text)", "The hash of text in UTF-8 or of bytes, in hexadecimal"),
            standard("OCTET_LENGTH(text)", "The number of bytes, in UTF-8"),
            mended(
                            "OVERLAY(text VARCHAR, part VARCHAR, start BIGINT, [length BIGINT]) VARCHAR",
                            "With a part in place of as many characters",
                            TextScalars::overlaid)
                    .written("OVERLAY(text PLACING part FROM start [FOR length])")
                    .andOfBytes(),
            mended(
                            "POSITION(part VARCHAR, text VARCHAR, [start BIGINT, occurrence BIGINT]) INT",
                            "The place of a part, or 0",
                            TextScalars::position)
                    .written("POSITION(part IN text [FROM start])")
                    .andOfBytes(),
            mended(
                    "REPEAT(text VARCHAR, times BIGINT) VARCHAR",
                    "That many copies",
                    a -> repeated(a.text(0), a.whole(1))),
            mended(
                    "REPLACE(text VARCHAR, old VARCHAR, new VARCHAR) VARCHAR",
                    "With each occurrence replaced. Empty text occurs nowhere",
                    a -> replaced(a.text(0), a.text(1), a.text(2))),
            standard("REVERSE(text)", "Backwards"),
            mended(
                            "RIGHT(text VARCHAR, length BIGINT) VARCHAR",
                            "The last characters",
                            a -> cut(a.text(0), length(a.text(0)) - Math.max(a.whole(1), 0), Long.MAX_VALUE))
                    .andOfBytes(),
            mended(
                            "RPAD(text VARCHAR, length BIGINT, [padding VARCHAR]) VARCHAR",
                            "As `LPAD`, on the right",
                            a -> padded(a.text(0), a.whole(1), a.text(2, " "), false))
                    .andOfBytes(),
            standard("RTRIM(text)", "Without trailing spaces"),
            own(
                            "SPLIT(text VARCHAR, delimiter VARCHAR) ARRAY<VARCHAR>",
                            "The pieces, empty ones too. An empty delimiter gives each character",
                            a -> TextPieces.pieces(a.text(0), a.text(1)))
                    .andOfBytes(),
            own(
                    "SPLIT_INDEX(text VARCHAR, delimiter VARCHAR, index BIGINT) VARCHAR",
                    "One piece, counted from 0 as in Flink SQL, or null",
                    a -> a.whole(2) < 0
                            ? null
                            : TextPieces.split(a.text(0), a.text(1))
                                    .skip(a.whole(2))
                                    .findFirst()
                                    .orElse(null)),
            standard(
                    "SPLIT_PART(text, delimiter, place)",
                    "One piece, or empty text. A negative place counts from the end"),
            own(
                    "SPLIT_TO_MAP(text VARCHAR, between VARCHAR, within VARCHAR) MAP<VARCHAR, VARCHAR>",
                    "Split into entries, and each into key and value. Null if a delimiter is empty or both"
                            + " are the same",
                    TextPieces::entries),
            standard("STARTS_WITH(text, start)", "Whether it starts so"),
            standard("SUBSTR(text, start, [length])", "The same as `SUBSTRING` with `FROM`"),
            mended(
                            "SUBSTRING(text VARCHAR, start BIGINT, [length BIGINT]) VARCHAR",
                            "The characters at those places. Places before the first hold none",
                            TextScalars::substring)
                    .written("SUBSTRING(text FROM start [FOR length])")
                    .andOfBytes(),
            standard(
                    "SUBSTRING(text, start, [length])", "A negative start counts from the end, and 0 is the same as 1"),
            standard("TRANSLATE(text USING charset)", "Its bytes in UTF-8, read in that character set"),
            mended(
                            "TRIM(ends VARCHAR, characters VARCHAR, text VARCHAR) VARCHAR",
                            "Without any of those characters, or spaces, at its ends",
                            TextScalars::trimmed)
                    .written("TRIM([[BOTH | LEADING | TRAILING] characters FROM] text)"),
            standard("UCASE(text)", "The same as `UPPER`"),
            standard("UPPER(text)", "In upper case"));

    private static final Pattern ESCAPE = Pattern.compile("\\\\u(\\p{XDigit}{4})");

    private TextScalars() {}

    /** A cast to a length. */
    public static String fitted(String text, int length, boolean padded) {
        return padded ? Objects.requireNonNull(padded(text, length, " ", false)) : cut(text, 0, length);
    }

    static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    /** Between two offsets in characters, which may lie outside the text. */
    static String cut(String text, long from, long to) {
        int length = length(text);
        int start = (int) Math.max(0, Math.min(from, length));
        int end = (int) Math.max(start, Math.min(to, length));
        return length == text.length()
                ? text.substring(start, end)
                : text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end));
    }

    private static String substring(ScalarArguments a) {
        if (a.whole(2, 0) < 0) {
            throw new InputException("the length is negative");
        }
        long start = LongMath.saturatedSubtract(a.whole(1), 1);
        return cut(a.text(0), start, a.size() > 2 ? LongMath.saturatedAdd(start, a.whole(2)) : Long.MAX_VALUE);
    }

    private static String fromEitherEnd(ScalarArguments a) {
        long start = Math.max(0, a.whole(1) < 0 ? length(a.text(0)) + a.whole(1) : a.whole(1) - 1);
        return cut(a.text(0), start, LongMath.saturatedAdd(start, a.whole(2, Long.MAX_VALUE)));
    }

    private static String overlaid(ScalarArguments a) {
        if (a.whole(2) < 1) {
            throw new InputException("the start counts from 1");
        }
        long rest = LongMath.saturatedAdd(a.whole(2) - 1, a.whole(3, length(a.text(1))));
        return cut(a.text(0), 0, a.whole(2) - 1) + a.text(1) + cut(a.text(0), rest, Long.MAX_VALUE);
    }

    private static int position(ScalarArguments a) {
        String text = a.text(1);
        long start = a.whole(2, 1);
        if (start == 0 || a.whole(3, 1) < 1) {
            throw new InputException("the start and the occurrence count from 1");
        }
        long offset = start > 0 ? start - 1 : length(text) + start;
        if (offset < 0 || offset > length(text)) {
            return 0;
        }
        int step = Long.signum(start);
        int at = text.offsetByCodePoints(0, (int) offset) - step;
        for (long left = a.whole(3, 1); left > 0; left--) {
            at += step;
            at = at > text.length() ? -1 : step > 0 ? text.indexOf(a.text(0), at) : text.lastIndexOf(a.text(0), at);
            if (at < 0) {
                return 0;
            }
        }
        return text.codePointCount(0, at) + 1;
    }

    private static @Nullable String padded(String text, long length, String padding, boolean left) {
        if (length < 0 || padding.isEmpty()) {
            return null;
        }
        ComputedSizes.requireShort((double) length);
        int missing = (int) length - length(text);
        if (missing <= 0) {
            return cut(text, 0, length);
        }
        String filler = cut(padding.repeat(missing / length(padding) + 1), 0, missing);
        return left ? filler + text : text + filler;
    }

    private static String repeated(String text, long times) {
        ComputedSizes.requireShort((double) text.length() * times);
        return text.isEmpty() || times < 1 ? "" : text.repeat((int) times);
    }

    private static String replaced(String text, String old, String next) {
        if (old.isEmpty()) {
            return text;
        }
        if ((double) text.length() * next.length() > Json.LONGEST_ROW) {
            double occurrences = TextPieces.split(text, old).count() - 1d;
            ComputedSizes.requireShort(text.length() + occurrences * (next.length() - old.length()));
        }
        return text.replace(old, next);
    }

    private static String joined(String separator, List<@Nullable Object> parts) {
        StringJoiner text = new StringJoiner(separator);
        for (Object part : parts) {
            if (part != null) {
                ComputedSizes.requireShort(text.add((String) part).length());
            }
        }
        return text.toString();
    }

    private static String trimmed(ScalarArguments a) {
        String text = a.text(2);
        int start = 0;
        int end = text.length();
        while (!a.text(0).equals("TRAILING") && start < end && a.text(1).indexOf(text.codePointAt(start)) >= 0) {
            start = text.offsetByCodePoints(start, 1);
        }
        while (!a.text(0).equals("LEADING") && start < end && a.text(1).indexOf(text.codePointBefore(end)) >= 0) {
            end = text.offsetByCodePoints(end, -1);
        }
        return text.substring(start, end);
    }

    private static String capitalized(String text) {
        StringBuilder result = new StringBuilder();
        boolean inWord = false;
        for (int next : text.codePoints().toArray()) {
            result.appendCodePoint(inWord ? Character.toLowerCase(next) : Character.toTitleCase(next));
            inWord = Character.isLetterOrDigit(next)
                    || (inWord && Character.getType(next) == Character.NON_SPACING_MARK);
        }
        return result.toString();
    }

    private static boolean isCharacter(long code) {
        return code >= 0 && code <= Character.MAX_CODE_POINT && Character.getType((int) code) != Character.SURROGATE;
    }

    private static @Nullable String unescaped(String text) {
        if (!ESCAPE.matcher(text).lookingAt()) {
            return null;
        }
        String result = ESCAPE.matcher(text)
                .replaceAll(
                        code -> Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(code.group(1)))));
        return result.codePoints().allMatch(TextScalars::isCharacter) ? result : null;
    }
}

package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.mended;
import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.internal.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The functions of numbers. A result is cast to its type afterwards, which refuses one that overflows. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class NumberScalars {
    static final List<ScalarForm> FORMS = List.of(
            standard("ABS(number)", "Without its sign"),
            standard("ACOS(number)", "The inverse cosine, in radians. NaN outside -1 to 1"),
            standard("ASIN(number)", "The inverse sine, in radians. NaN outside -1 to 1"),
            standard("ATAN(number)", "The inverse tangent, in radians"),
            standard("ATAN2(y, x)", "The angle of that point, in radians"),
            mended(
                            "BITAND(a BIGINT, b BIGINT) BIGINT",
                            "The bits that both have, also written `a & b`",
                            a -> a.whole(0) & a.whole(1))
                    .written("BITAND(a, b)"),
            standard("BITCOUNT(integer)", "The number of bits that are set, of 64"),
            mended("BITNOT(integer WHOLE) WHOLE", "With every bit flipped", a -> ~a.whole(0)),
            mended("BITOR(a BIGINT, b BIGINT) BIGINT", "The bits that either has", a -> a.whole(0) | a.whole(1))
                    .written("BITOR(a, b)"),
            mended(
                            "BITXOR(a BIGINT, b BIGINT) BIGINT",
                            "The bits that only one has, also written `a ^ b`",
                            a -> a.whole(0) ^ a.whole(1))
                    .written("BITXOR(a, b)"),
            standard("CBRT(number)", "The cube root"),
            mended("CEIL(number NUMBER) NUMBER", "Rounded up to an integer", a -> rounded(a, RoundingMode.CEILING)),
            standard("COS(radians)", "The cosine"),
            own("COSH(number DOUBLE) DOUBLE", "The hyperbolic cosine", a -> Math.cosh(a.real(0))),
            standard("COT(radians)", "The cotangent"),
            standard("DEGREES(radians)", "In degrees"),
            standard("EXP(number)", "e to that power"),
            mended("FLOOR(number NUMBER) NUMBER", "Rounded down to an integer", a -> rounded(a, RoundingMode.FLOOR)),
            own(
                            "GEO_DISTANCE(lat1 DOUBLE, lon1 DOUBLE, lat2 DOUBLE, lon2 DOUBLE, [measure"
                                    + " VARCHAR]) DOUBLE",
                            "The great-circle distance between two points in degrees, in `'KM'` unless it"
                                    + " says `'MILES'`",
                            NumberScalars::distance)
                    .takingNulls(),
            mended(
                    "LEFTSHIFT(integer WHOLE, bits BIGINT) WHOLE",
                    "Shifted by fewer bits than its type has, also written `a << b`",
                    NumberScalars::shifted),
            mended(
                    "LN(number DOUBLE) DOUBLE",
                    "The natural logarithm of a positive number",
                    a -> Math.log(positive(a.real(0)))),
            own(
                    "LOG(number DOUBLE) DOUBLE",
                    "The natural logarithm, as ksqlDB computes it. NaN for a negative number",
                    a -> Math.log(a.real(0))),
            own(
                    "LOG(base DOUBLE, number DOUBLE) DOUBLE",
                    "The logarithm to a base. NaN for a base of 1, or of 0 or less",
                    a -> a.real(0) > 0 && a.real(0) != 1 ? Math.log(a.real(1)) / Math.log(a.real(0)) : Double.NaN),
            mended(
                    "LOG10(number DOUBLE) DOUBLE",
                    "The decimal logarithm of a positive number",
                    a -> Math.log10(positive(a.real(0)))),
            standard("MOD(a, b)", "The remainder, with the sign of `a`, also written `a % b`"),
            standard("PI()", "π"),
            standard("POW(base, exponent)", "The same as `POWER`"),
            standard("POWER(base, exponent)", "A `DOUBLE`, which may be infinite"),
            standard("RADIANS(degrees)", "In radians"),
            mended(
                    "ROUND(number NUMBER, [places BIGINT]) NUMBER",
                    "Rounded half away from zero. Negative places are before the point",
                    a -> rounded(a, RoundingMode.HALF_UP)),
            mended("SIGN(number NUMBER) NUMBER", "-1, 0 or 1, in the number's type", a -> Math.signum(a.real(0))),
            standard("SIN(radians)", "The sine"),
            own("SINH(number DOUBLE) DOUBLE", "The hyperbolic sine", a -> Math.sinh(a.real(0))),
            standard("SQRT(number)", "The square root. NaN for a negative number"),
            standard("TAN(radians)", "The tangent"),
            own("TANH(number DOUBLE) DOUBLE", "The hyperbolic tangent", a -> Math.tanh(a.real(0))),
            own("TRUNC(number EXACT) EXACT", "Rounded towards zero", a -> rounded(a, RoundingMode.DOWN)),
            own("TRUNC(number DOUBLE) BIGINT", "Rounded towards zero", a -> rounded(a, RoundingMode.DOWN)),
            own(
                    "TRUNC(number NUMBER, places BIGINT) NUMBER",
                    "The same as `TRUNCATE`",
                    a -> rounded(a, RoundingMode.DOWN)),
            mended(
                    "TRUNCATE(number NUMBER, [places BIGINT]) NUMBER",
                    "Rounded towards zero",
                    a -> rounded(a, RoundingMode.DOWN)));

    /** No double or decimal has a digit this far from its point, so rounding further out gives the same. */
    private static final int FURTHEST_PLACE = 400;

    private static final double EARTH_RADIUS_KM = 6371;
    private static final double EARTH_RADIUS_MILES = 3959;

    private NumberScalars() {}

    static double radius(String measure) {
        return switch (measure.strip().toLowerCase(Locale.ROOT)) {
            case "", "km", "kilometer", "kilometers", "kilometre", "kilometres" -> EARTH_RADIUS_KM;
            case "mi", "mile", "miles" -> EARTH_RADIUS_MILES;
            default -> throw new InputException("a distance is in 'KM' or 'MILES', and not " + Names.quoted(measure));
        };
    }

    private static Number rounded(ScalarArguments a, RoundingMode mode) {
        Number number = a.get(0, Number.class);
        if (!Double.isFinite(number.doubleValue())) {
            return number;
        }
        if (number instanceof Double real && (mode == RoundingMode.FLOOR || mode == RoundingMode.CEILING)) {
            return mode == RoundingMode.FLOOR ? Math.floor(real) : Math.ceil(real);
        }
        int places = (int) Math.max(-FURTHEST_PLACE, Math.min(a.whole(1, 0), FURTHEST_PLACE));
        BigDecimal exact = Values.decimal(number instanceof Float ? (Number) number.doubleValue() : number);
        return places >= exact.scale() ? number : exact.setScale(places, mode);
    }

    private static double positive(double number) {
        if (number <= 0) {
            throw new InputException("only a positive number has a logarithm");
        }
        return number;
    }

    private static long shifted(ScalarArguments a) {
        int width = switch (a.type(0).kind()) {
            case TINYINT -> Byte.SIZE;
            case SMALLINT -> Short.SIZE;
            case INTEGER -> Integer.SIZE;
            default -> Long.SIZE;
        };
        if (a.whole(1) < 0 || a.whole(1) >= width) {
            throw new InputException(a.type(0) + " can be shifted by 0 to " + (width - 1) + " bits");
        }
        return (a.whole(0) << (a.whole(1) + Long.SIZE - width)) >> (Long.SIZE - width);
    }

    /** By the haversine formula. */
    private static @Nullable Object distance(ScalarArguments a) {
        if (a.all().subList(0, 4).contains(null)) {
            return null;
        }
        if (Math.max(Math.abs(a.real(0)), Math.abs(a.real(2))) > 90
                || Math.max(Math.abs(a.real(1)), Math.abs(a.real(3))) > 180) {
            throw new InputException("a latitude is from -90 to 90, and a longitude from -180 to 180");
        }
        double north = Math.sin(Math.toRadians(a.real(2) - a.real(0)) / 2);
        double east = Math.sin(Math.toRadians(a.real(3) - a.real(1)) / 2);
        double haversine =
                north * north + east * east * Math.cos(Math.toRadians(a.real(0))) * Math.cos(Math.toRadians(a.real(2)));
        return 2 * Math.asin(Math.sqrt(Math.min(haversine, 1))) * radius(a.size() > 4 && !a.isNull(4) ? a.text(4) : "");
    }
}

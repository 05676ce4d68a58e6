package dev.braid.connect.internal;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** What a number in a time column counts since 1970. */
public enum EpochUnit {
    SECONDS("epoch-seconds", 0),
    MILLIS("epoch-millis", 3),
    MICROS("epoch-micros", 6),
    NANOS("epoch-nanos", 9);

    // 1980 to 2200. Narrow enough that the units never overlap, and that 20240131 and 202401311200 fit none.
    private static final double EARLIEST_LIKELY_SECOND = 315_532_800;
    private static final double LATEST_LIKELY_SECOND = 7_258_118_400.0;

    public final String format;
    private final int digitsPerSecond;

    EpochUnit(String format, int digitsPerSecond) {
        this.format = format;
        this.digitsPerSecond = digitsPerSecond;
    }

    /** The one unit in which this count is a likely date. */
    public static @Nullable EpochUnit likely(BigDecimal count) {
        double size = count.doubleValue();
        for (EpochUnit unit : values()) {
            double seconds = size / Math.pow(10, unit.digitsPerSecond);
            if (seconds >= EARLIEST_LIKELY_SECOND && seconds < LATEST_LIKELY_SECOND) {
                return unit;
            }
        }
        return null;
    }

    public long toMillis(BigDecimal count) {
        return count.scaleByPowerOfTen(3 - digitsPerSecond)
                .setScale(0, RoundingMode.FLOOR)
                .longValueExact();
    }
}

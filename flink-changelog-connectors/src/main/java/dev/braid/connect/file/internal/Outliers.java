package dev.braid.connect.file.internal;

import dev.braid.common.Times;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells an outlier, a row whose time is far ahead of the rows on both sides of it, from a jump in time, after which the
 * rows go on from there. A restore counts on the same verdicts, so a change here needs a new format of
 * {@link MergeFormat}.
 *
 * @param disorder the stated one, within which a row makes none late; null if it is measured
 */
public record Outliers(@Nullable Long disorder) implements Serializable {
    /** How many rows on each side are a row's neighbours. */
    static final int NEIGHBOURS = 32;

    /** A lead that is far by any measure is more than this, and more than a multiple of the neighbours' span. */
    static final long FAR = 86_400_000;

    private static final int FAR_SPANS = 10;

    /** A lead that makes all the following neighbours late counts from this on. */
    private static final long HARMFUL = 60_000;

    /** One row behind a jump is more likely late itself. */
    private static final int FEWEST_FOLLOWERS = 2;

    private static final int FEWEST_NEIGHBOURS = 4;

    /** One in this many neighbours may be far off itself, and hides nothing. */
    private static final int STRAYS = 8;

    /** A row that leads every earlier row by no more than this is no outlier, whatever follows it. */
    long leastLead() {
        return disorder == null ? FAR : Math.max(disorder, HARMFUL);
    }

    /**
     * How far a row leads its neighbours if it is an outlier, and otherwise zero.
     *
     * @param greatest the greatest time of the earlier rows, outliers apart
     * @param before the times of the neighbours before it, in any order
     * @param after those of the neighbours after it
     */
    long lead(long time, long greatest, long[] before, long[] after) {
        if (after.length < FEWEST_FOLLOWERS || before.length + after.length < FEWEST_NEIGHBOURS) {
            return 0;
        }
        long[] followers = after.clone();
        Arrays.sort(followers);
        long latest = Math.max(greatest, followers[after.length - 1 - after.length / STRAYS]);
        long[] all = Arrays.copyOf(before, before.length + after.length);
        System.arraycopy(after, 0, all, before.length, after.length);
        Arrays.sort(all);
        long span = Times.minus(latest, all[all.length / STRAYS]);
        long lead = Times.minus(time, latest);
        boolean far = lead > FAR && lead / FAR_SPANS > span;
        boolean harmful = disorder != null && after.length == NEIGHBOURS && lead > span;
        return lead > leastLead() && (far || harmful) ? lead : 0;
    }
}

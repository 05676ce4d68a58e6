package dev.braid.view.internal;

/**
 * The timestamps and the watermark by which a fill travels among a script's operators. A fill gives the readers that
 * are new at a restore the whole of their inputs, as of the <em>fill step</em>: the step that the clock had open.
 *
 * <p>In every run the clock's first watermark is a <em>notice</em> of the latest fill step. Each operator passes it on
 * before any other, so it survives wherever Flink takes the least of several watermarks. Rows can overtake it, so those
 * of steps up to the fill step are <em>marked</em> with all that a reader needs to know. Notices and marks are
 * negative, and can be stored in an unaligned checkpoint: their layout can never change.
 */
public final class FillStamps {
    /** Keeps notices and marks apart from the times that stand for "none" and "loaded". */
    private static final long LEAST = -(1L << 60);

    private static final int UNSURE = 1;
    private static final int LATEST = 2;
    private static final int KIND_SHIFT = 2;
    private static final int STEP_SHIFT = 4;
    private static final long KIND_BITS = 3L << KIND_SHIFT;

    /** What a marked row is. */
    enum Kind {
        /** A change of its step, for the readers that have had the earlier ones. */
        CHANGE(0),
        /** Part of an old operator's whole result as of the step, for the readers that start there. */
        REPLAY(1),
        /** Part of the first result of an operator that itself starts at the step. */
        FIRST(2);

        private final long bits;

        Kind(long code) {
            bits = code << KIND_SHIFT;
        }
    }

    private FillStamps() {}

    /**
     * The notice of a fill step.
     *
     * @param unsure whether the restored state is from before jobs recorded their readers
     */
    static long notice(long step, boolean unsure) {
        return -(step << STEP_SHIFT | LATEST | (unsure ? UNSURE : 0));
    }

    /** Whether a watermark is a notice, or a row's timestamp a mark. */
    public static boolean isOfFill(long time) {
        return time < 0 && time > LEAST;
    }

    /** A mark for a row of a step, under the latest notice. */
    static long mark(Kind kind, long step, long notice) {
        long latest = step == step(notice) ? LATEST : 0;
        return -(step << STEP_SHIFT | kind.bits | latest | (-notice & UNSURE));
    }

    static long withKind(long mark, Kind kind) {
        return -((-mark & ~KIND_BITS) | kind.bits);
    }

    static long step(long markOrNotice) {
        return -markOrNotice >>> STEP_SHIFT;
    }

    static Kind kind(long mark) {
        long bits = -mark & KIND_BITS;
        return bits == Kind.CHANGE.bits ? Kind.CHANGE : bits == Kind.REPLAY.bits ? Kind.REPLAY : Kind.FIRST;
    }

    /** Whether the mark's step is the latest fill step. */
    static boolean isLatest(long mark) {
        return (-mark & LATEST) != 0;
    }

    static boolean isUnsure(long markOrNotice) {
        return (-markOrNotice & UNSURE) != 0;
    }
}

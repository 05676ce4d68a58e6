package dev.braid.engine.state;

/**
 * Ties the copies that a state puts in the {@link Spill} to the pages that it reads back. State that only grows, and
 * is read at its end alone, soon stops paying for copies, and starts again when older pages are asked for.
 */
final class SpillCredit {
    /** Some 64 MB of pages, so that a state which is a little larger than the cache is copied whole. */
    static final int MOST = 1 << 14;

    /** A copy that is read saves about five times its cost. Erring this far towards copies wastes little. */
    static final int COPIES_FOR_A_READ = 16;

    private int left = MOST;

    void pageWasRead() {
        left = Math.min(MOST, left + COPIES_FOR_A_READ);
    }

    /** Whether one more copy may be made. */
    boolean take() {
        if (left == 0) {
            return false;
        }
        left--;
        return true;
    }
}

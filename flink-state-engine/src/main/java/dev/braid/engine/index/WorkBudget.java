package dev.braid.engine.index;

/** The work that an operator may do before it lets input and checkpoints through again. */
public final class WorkBudget {
    private static final int SIZE = 2048;

    /** A result may wait for a slow sink, so it counts for more than an entry that is only visited. */
    private static final int RESULT_COST = 15;

    private long left;

    public void begin() {
        left = SIZE;
    }

    /** For work that nothing may interrupt. */
    public static WorkBudget unlimited() {
        WorkBudget budget = new WorkBudget();
        budget.left = Long.MAX_VALUE;
        return budget;
    }

    public void visited() {
        left--;
    }

    /** For rows that wait on the heap until the budget is spent, which makes that at most 256 KB and one row. */
    public void copied(int bytes) {
        left -= bytes / 128;
    }

    public void emitted() {
        left -= RESULT_COST;
    }

    public boolean isSpent() {
        return left <= 0;
    }
}

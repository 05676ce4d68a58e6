package dev.braid.examples.command.join;

import dev.braid.connect.file.FileSources.Counts;
import dev.braid.examples.command.run.Console;
import java.util.Locale;
import java.util.Map;

/** The closing lines of a join: what was read, what came out, and what the user may not have meant. */
record Summary(Counts left, Counts right, long matched, long unmatched) {
    Summary(Inputs inputs, Map<String, Object> accumulators) {
        this(
                inputs.leftCounts(accumulators),
                inputs.rightCounts(accumulators),
                (Long) accumulators.getOrDefault(ResultLines.MATCHED, 0L),
                (Long) accumulators.getOrDefault(ResultLines.UNMATCHED, 0L));
    }

    void print(Console console, JoinType type, InputOptions options) {
        console.say("left:    %,d read, %,d late, %,d rejected", left.read(), left.late(), left.rejected());
        console.say("right:   %,d read, %,d late, %,d rejected", right.read(), right.late(), right.rejected());
        switch (type) {
            case INNER, SEMI -> console.say("results: %,d matched", matched);
            case ANTI -> console.say("results: %,d unmatched", unmatched);
            case LEFT, RIGHT, FULL -> console.say("results: %,d matched, %,d unmatched", matched, unmatched);
        }
        long late = left.late() + right.late();
        if (late > 0) {
            console.say(
                    "warning: %s late and not joined (%s); raise --disorder, or leave it out",
                    rowsWere(late), options.late() == null ? "--late FILE would keep them" : "see " + options.late());
        }
        long rejected = left.rejected() + right.rejected();
        if (rejected > 0) {
            console.say("warning: %s unreadable and not joined (see %s)", rowsWere(rejected), "" + options.rejects());
        }
        if (matched == 0 && type != JoinType.ANTI && joined(left) > 0 && joined(right) > 0) {
            console.say("warning: nothing matched; check that the --on columns spell keys alike (42 is not 042),"
                    + " and that the times are near enough and in the same zone");
        }
    }

    private static long joined(Counts counts) {
        return counts.read() - counts.late() - counts.rejected();
    }

    private static String rowsWere(long count) {
        return count == 1 ? "1 row was" : String.format(Locale.ROOT, "%,d rows were", count);
    }
}

package dev.braid.cli.join;

import static dev.braid.cli.run.Reports.rowsWere;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Counted;
import dev.braid.cli.run.ReportOptions;
import dev.braid.cli.run.Reports;
import dev.braid.connect.file.FileRows.Counts;
import dev.braid.join.JoinType;
import dev.braid.join.Miss;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** The closing lines of a join: what was read, what came out, and what the user may not have meant. */
record Summary(Console console, Inputs inputs, Map<String, Object> accumulators) {

    void print(JoinType type) {
        ReportOptions options = inputs.reports().options();
        List<SideOptions> sides = List.of(inputs.leftSide, inputs.rightSide);
        for (SideOptions side : sides) {
            Counts counts = inputs.counts(side, accumulators);
            console.say(
                    "%-8s %,d read, %,d late, %,d rejected",
                    side.name() + ":", counts.read(), counts.late(), counts.rejected());
        }
        printResults(type);
        if (count(ExplainedLines.EARLY) + count(ExplainedLines.LATE) > 0) {
            console.say(
                    "near misses: %,d with a partner too early, %,d with one too late",
                    count(ExplainedLines.EARLY), count(ExplainedLines.LATE));
        }
        long dropped = 0;
        long rejected = 0;
        boolean bothJoined = true;
        for (SideOptions side : sides) {
            Counts counts = inputs.counts(side, accumulators);
            long late = side.role() == SideOptions.Role.STREAM ? counts.late() : 0;
            dropped += late;
            rejected += counts.rejected();
            bothJoined &= counts.read() > late + counts.rejected();
        }
        if (dropped > 0) {
            console.say(
                    "warning: %s late and not joined (%s); raise --disorder%s",
                    rowsWere(dropped),
                    options.whereLate(),
                    sides.stream().anyMatch(SideOptions::isKafka) ? "" : ", or leave it out");
        }
        if (rejected > 0) {
            console.say("warning: %s rejected and not joined (%s)", rowsWere(rejected), options.whereRejected());
        }
        if (count(Reports.UNWRITTEN) > 0) {
            console.say(
                    "warning: %s not written to --out (%s)",
                    rowsWere(count(Reports.UNWRITTEN)), options.whereRejected());
        }
        if (count(ResultLines.MATCHED) == 0 && type != JoinType.ANTI && bothJoined) {
            console.say(
                    "warning: nothing matched; check that the --on columns spell keys alike (42 is not 042)%s",
                    sides.stream().allMatch(SideOptions::hasTime)
                            ? ", and that the times are near enough and in the same zone"
                            : "");
        }
    }

    private void printResults(JoinType type) {
        Map<String, Long> reasons = new LinkedHashMap<>();
        boolean enriches = inputs.leftSide.role() != inputs.rightSide.role();
        if (enriches) {
            for (Miss miss : Miss.values()) {
                reasons.put(reason(miss), count(Pairs.accumulator(miss)));
            }
        } else {
            reasons.put("with no key", count(ResultLines.KEYLESS));
            reasons.put("with no partner", count(ResultLines.UNMATCHED) - count(ResultLines.KEYLESS));
        }
        long unmatched = reasons.values().stream().mapToLong(count -> count).sum();
        StringJoiner why = new StringJoiner(", ", " (", ")").setEmptyValue("");
        reasons.values().removeIf(count -> count == 0);
        reasons.forEach((reason, count) -> why.add(String.format(Locale.ROOT, "%,d %s", count, reason)));
        if (type == JoinType.ANTI) {
            console.say("results: %,d unmatched%s", unmatched, why);
        } else if (!enriches && (type == JoinType.INNER || type == JoinType.SEMI)) {
            console.say("results: %,d matched", count(ResultLines.MATCHED));
        } else {
            console.say("results: %,d matched, %,d unmatched%s", count(ResultLines.MATCHED), unmatched, why);
        }
    }

    private String reason(Miss miss) {
        return switch (miss) {
            case NULL_KEY -> "with no key";
            case NO_VERSION_YET ->
                inputs.rightSide.role() == SideOptions.Role.VERSIONS ? "with no version yet" : "not in the table";
            case DELETED -> "deleted";
            case TOO_OLD -> "too old";
            case CONDITION_FAILED -> "condition failed";
            case AMBIGUOUS -> "ambiguous";
        };
    }

    private long count(String accumulator) {
        return Counted.total(accumulators, accumulator);
    }
}

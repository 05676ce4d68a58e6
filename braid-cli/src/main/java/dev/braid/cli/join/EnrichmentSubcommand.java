package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Result;
import dev.braid.cli.run.Spans;
import dev.braid.connect.JsonRecord;
import dev.braid.join.Enrichment;
import dev.braid.join.EnrichmentResult;
import dev.braid.join.JoinType;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The joins that give each left row, a fact, its row from the table on the right. */
abstract class EnrichmentSubcommand extends JoinSubcommand {
    /** A finite run can afford to tell every deleted key from an unknown one. */
    private static final Duration THROUGHOUT = Duration.ofDays(10_000L * 366);

    @Option(
            names = "--right-key",
            paramLabel = "COL",
            split = ",",
            description = "The table's primary key: the --on columns.")
    private List<String> rightKey = new ArrayList<>();

    @Option(
            names = "--right-ttl",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "How long a row of the table lives, in event time. Default: for ever.")
    private @Nullable Duration rightTtl;

    EnrichmentSubcommand(Console console) {
        super(console);
    }

    abstract Enrichment<JsonRecord, String, JsonRecord, ?> enrichment(
            DataStream<JsonRecord> facts, ChangelogTable<String, JsonRecord> table);

    @Override
    Map<String, String> settings(JoinType type, SideOptions left, SideOptions right) {
        if (type != JoinType.INNER && type != JoinType.LEFT) {
            throw new IllegalArgumentException(
                    "this join answers each left row once, so it is inner or left; for --type " + JoinTypes.text(type)
                            + " use braid join table or braid join interval");
        }
        if (!rightKey.isEmpty() && !right.isJoinedOn(rightKey)) {
            throw new IllegalArgumentException(
                    "this join finds a row by the table's primary key, so --right-key must be"
                            + " the right columns of --on; for other columns use braid join table");
        }
        if (rightTtl != null) {
            timed(left, "--right-ttl");
            timed(right, "--right-ttl");
        }
        return Map.of("--right-ttl", spelled(rightTtl));
    }

    @Override
    final DataStream<Result> join(Inputs inputs, JoinType type) {
        // An inner join is run as a left one too, so that its misses are counted by reason.
        EnrichmentResult<JsonRecord, Tuple2<JsonRecord, JsonRecord>> result = enrichment(
                        inputs.rows(inputs.leftSide), inputs.table(inputs.rightSide, rightTtl))
                .on(inputs.leftSide.joinKey())
                .rememberDeletes(inputs.isEndless() ? Duration.ofDays(1) : THROUGHOUT)
                .uid("join")
                .left(inputs.joiner())
                .returns(Pairs.TYPE);
        DataStream<Tuple2<JsonRecord, JsonRecord>> pairs = result.output();
        inputs.reportLate(inputs.leftSide, result.late());
        return ResultLines.of(
                type == JoinType.LEFT
                        ? pairs
                        : pairs.filter(pair -> pair.f1 != null).uid("found"),
                inputs,
                type);
    }
}

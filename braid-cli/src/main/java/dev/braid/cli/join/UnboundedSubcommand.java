package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Result;
import dev.braid.cli.run.Spans;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.UnboundedJoin;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "unbounded",
        description = "Pair each row with the other side's rows of its key that have not expired. Inner only.",
        footer = {
            "",
            "Example:",
            "  braid join unbounded --left signups.csv --right purchases.csv --on user \\",
            "      --left-time at --right-time at --left-ttl 30d --right-ttl 1h"
        })
final class UnboundedSubcommand extends JoinSubcommand {
    @Option(
            names = "--left-ttl",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "Required. How long a left row lives, in event time. Units: ms, s, m, h, d.")
    private @Nullable Duration leftTtl;

    @Option(
            names = "--right-ttl",
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "Required. The same for a right row.")
    private @Nullable Duration rightTtl;

    UnboundedSubcommand(Console console) {
        super(console);
    }

    @Override
    Map<String, String> settings(JoinType type, SideOptions left, SideOptions right) {
        if (type != JoinType.INNER) {
            throw new IllegalArgumentException(
                    "an unbounded join is inner only: without a time bound a partner may always still come,"
                            + " so no row is ever known to be unmatched; use braid join interval --type "
                            + JoinTypes.text(type));
        }
        return Map.of(
                "--left-ttl", Times.span(required(leftTtl).toMillis()),
                "--right-ttl", Times.span(required(rightTtl).toMillis()));
    }

    @Override
    DataStream<Result> join(Inputs inputs, JoinType type) {
        var result = JoinSubcommand.<UnboundedJoin<JsonRecord, JsonRecord>>streams(inputs, UnboundedJoin::of)
                .retainLeft(Retention.eventTime(required(leftTtl)))
                .retainRight(Retention.eventTime(required(rightTtl)))
                .inner(inputs.joiner())
                .returns(Pairs.TYPE);
        return ResultLines.of(inputs.output(result), inputs, type);
    }

    private Duration required(@Nullable Duration ttl) {
        if (ttl == null) {
            throw new IllegalArgumentException(
                    "an unbounded join needs --left-ttl and --right-ttl, or its state would grow for ever");
        }
        return ttl;
    }
}

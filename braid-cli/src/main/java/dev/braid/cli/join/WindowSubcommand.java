package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Result;
import dev.braid.cli.run.Spans;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.WindowJoin;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "window",
        description = "Pair the rows of a key that fall in the same tumbling window.",
        footer = {
            "",
            "Example: each flight with the weather of its hour",
            "  braid join window --left flights.csv --right weather.csv --on origin \\",
            "      --left-time scheduled_at --right-time observed_at --size 1h --type left"
        })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class WindowSubcommand extends JoinSubcommand {
    @Option(
            names = "--size",
            required = true,
            paramLabel = "SPAN",
            converter = Spans.Positive.class,
            description = "The length of a window, counted from 1970 in UTC. Units: ms, s, m, h, d.")
    private Duration size;

    @Mixin
    private ExplainOptions explain;

    WindowSubcommand(Console console) {
        super(console);
    }

    @Override
    Map<String, String> settings(JoinType type, SideOptions left, SideOptions right) {
        return Map.of("--size", Times.span(size.toMillis()), "--explain", spelled(explain.margin(type, size)));
    }

    @Override
    DataStream<Result> join(Inputs inputs, JoinType type) {
        return JoinTypes.results(
                type,
                JoinSubcommand.<WindowJoin<JsonRecord, JsonRecord>>streams(inputs, WindowJoin::of)
                        .size(size),
                inputs,
                explain.margin(type, size));
    }
}

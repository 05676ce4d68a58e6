package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.common.Times;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "temporal",
        description = "Give each left row the version of its key that the right table had at that row's time.",
        footer = {
            "",
            "Example: each flight with the last weather report before it",
            "  braid join temporal --left flights.csv --right weather.csv --on origin \\",
            "      --left-time scheduled_at --right-time observed_at --max-age 2h --type left"
        })
final class TemporalSubcommand extends EnrichmentSubcommand {
    @Option(
            names = "--max-age",
            paramLabel = "SPAN",
            description = "An older version is no match. Units: ms, s, m, h, d.")
    private @Nullable Duration maxAge;

    TemporalSubcommand(Console console) {
        super(console);
    }

    @Override
    SideOptions right(SideOptions given) {
        return super.right(given).as(SideOptions.Role.VERSIONS, given.on());
    }

    @Override
    Map<String, String> settings(JoinType type, SideOptions left, SideOptions right) {
        Map<String, String> settings = new LinkedHashMap<>(super.settings(type, left, right));
        settings.put("--max-age", maxAge == null ? "" : Times.span(Times.nonNegativeMillis(maxAge, "--max-age")));
        return settings;
    }

    @Override
    TemporalJoin<JsonRecord, String, JsonRecord> enrichment(
            DataStream<JsonRecord> facts, ChangelogTable<String, JsonRecord> table) {
        TemporalJoin<JsonRecord, String, JsonRecord> join = TemporalJoin.of(facts, table);
        return maxAge == null ? join : join.maxAge(maxAge);
    }
}

package dev.braid.cli.join;

import dev.braid.cli.run.Console;
import dev.braid.connect.JsonRecord;
import dev.braid.join.LookupJoin;
import dev.braid.table.ChangelogTable;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine.Command;

@Command(
        name = "lookup",
        description = "Give each left row the current row of its key, once the right table has loaded.",
        footer = {
            "",
            "Example: live orders with their customers, from Debezium",
            "  braid join lookup --left kafka://localhost:9092/orders --on customer_id=id --type left \\",
            "      --right kafka://localhost:9092/shop.public.customers --right-format debezium"
        })
final class LookupSubcommand extends EnrichmentSubcommand {

    LookupSubcommand(Console console) {
        super(console);
    }

    @Override
    SideOptions left(SideOptions given) {
        return given;
    }

    @Override
    SideOptions right(SideOptions given) {
        return given.as(SideOptions.Role.LOOKED_UP, given.on());
    }

    /** The answer does not depend on a fact's time, so none is too late for it. */
    @Override
    LookupJoin<JsonRecord, String, JsonRecord> enrichment(
            DataStream<JsonRecord> facts, ChangelogTable<String, JsonRecord> table) {
        return LookupJoin.of(facts, table).acceptLate();
    }
}

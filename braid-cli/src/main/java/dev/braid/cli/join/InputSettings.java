package dev.braid.cli.join;

import dev.braid.cli.run.KafkaOptions;
import dev.braid.cli.run.Reports;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.RowTime;
import java.time.Duration;
import java.time.ZoneId;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** How both inputs are read, and where they leave reports of the rows that they set aside. */
record InputSettings(
        StreamExecutionEnvironment env,
        ZoneId zone,
        @Nullable Duration disorder,
        KafkaOptions kafka,
        Reports reports) {

    /** Whether an unreadable row is reported, rather than the end of the job. */
    boolean divert() {
        return reports.options().claimsRejected();
    }

    /** Null if the side names no column. */
    @Nullable
    RowTime<JsonRecord> timeOf(SideOptions side) {
        String column = side.time();
        return column == null ? null : RowTime.inColumn(column, zone, side.timeFormat());
    }

    void reject(SideOptions side, DataStream<JsonRecord> rows) {
        reports.addRejected(rows, side.counter(SideOptions.REJECTED));
    }
}

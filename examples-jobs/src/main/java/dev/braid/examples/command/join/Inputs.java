package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileSources.Counts;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The two sides of a join, with timestamps and watermarks. Each kind of source gives one of these. */
interface Inputs {
    DataStream<JsonRecord> left();

    DataStream<JsonRecord> right();

    /** Reports of late rows, from both sides. */
    DataStream<JsonRecord> late();

    /** Reports of unreadable rows, from both sides. */
    DataStream<JsonRecord> rejected();

    /** What must be the same for a checkpoint's place in the inputs to hold, by a name fit for a message. */
    Map<String, String> identity();

    Counts leftCounts(Map<String, Object> accumulators);

    Counts rightCounts(Map<String, Object> accumulators);
}

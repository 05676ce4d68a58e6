package dev.braid.cli.join;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileRows.Counts;
import dev.braid.table.TableBuilder;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

/** One input that has been added to the job. A join asks for its rows or for its table, once. */
interface JoinSource {
    DataStream<JsonRecord> rows();

    /** Keyed as {@link TextKey} spells keys. */
    TableBuilder<String, JsonRecord> table();

    /** What must be the same for a checkpoint's place in the input to hold, if the flags do not say it. */
    Optional<String> checksum();

    /** Whether its values are all text, with nothing to say which of them are numbers. */
    default boolean isDelimited() {
        return false;
    }

    /** For a delimited input whose partner has typed values. */
    default JoinSource besideTypedValues() {
        return this;
    }

    Counts counts(Map<String, Object> accumulators);
}

package dev.braid.cli.join;

import dev.braid.connect.JsonRecord;
import dev.braid.table.Change;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Makes each row an upsert of its key, with its time for a version. */
final class Upserts extends ProcessFunction<JsonRecord, Change<String, JsonRecord>> {
    static final TypeInformation<Change<String, JsonRecord>> TYPE = Change.type(Types.STRING, JsonRecord.TYPE);

    private static final long serialVersionUID = 1L;

    private final TextKey key;

    Upserts(TextKey key) {
        this.key = key;
    }

    @Override
    public void processElement(JsonRecord row, Context context, Collector<Change<String, JsonRecord>> out) {
        Long time = context.timestamp();
        out.collect(Change.upsert(key.require(row), row).withVersion(time == null ? Change.NO_VERSION : time));
    }
}

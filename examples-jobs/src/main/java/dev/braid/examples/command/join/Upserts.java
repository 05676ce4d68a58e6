package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.table.Change;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;

/** Makes each row an upsert of its key, with its time for a version. A row without a key is counted and left out. */
final class Upserts extends ProcessFunction<JsonRecord, Change<String, JsonRecord>> {
    static final TypeInformation<Change<String, JsonRecord>> TYPE = Change.type(Types.STRING, JsonRecord.TYPE);

    private static final long serialVersionUID = 1L;

    private final TextKey key;
    private final String keylessName;
    private transient LongCounter keyless;

    Upserts(Side side) {
        this.key = new TextKey(side.key());
        this.keylessName = side.counter(Side.KEYLESS);
    }

    @Override
    public void open(OpenContext context) {
        keyless = getRuntimeContext().getLongCounter(keylessName);
    }

    @Override
    public void processElement(JsonRecord row, Context context, Collector<Change<String, JsonRecord>> out) {
        String text = key.getKey(row);
        Long time = context.timestamp();
        if (text == null) {
            keyless.add(1L);
        } else {
            out.collect(Change.upsert(text, row).withVersion(time == null ? Change.NO_VERSION : time));
        }
    }
}

package dev.braid.join.internal.keyed;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.StockStateType;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;

/** Reads the values of a stock state, each with the time from which it ages. */
final class StockValues<T> {
    private final StockState stock;
    private final String name;
    private final StateTtl ttl;
    private final boolean stamped;
    private final TypeSerializer<T> serializer;

    record Stamped<T>(T value, long stamp) {}

    StockValues(StockState stock, String name, StockStateType stored, TypeSerializer<T> current, StateTtl ttl) {
        this.stock = stock;
        this.name = name;
        this.ttl = ttl;
        this.stamped = stored.hasTtl();
        this.serializer = stored.withoutTtl().readerFor(current);
        if (stamped) {
            ttl.wasAlwaysOn();
        }
    }

    /** No stamp is ahead of this machine's clock. */
    Stamped<T> read(DataInputView in) throws IOException {
        long now = ttl.now();
        long stamp = stamped ? Math.min(in.readLong(), now) : now;
        return new Stamped<>(serializer.deserialize(in), stamp);
    }

    /** For an entry that would overwrite another. */
    JobStoppedException collision(StockEntry entry) {
        return stock.refusal("the state \"" + name + "\" has entries under the key "
                + JobStoppedException.quote(entry.stockKey()) + " and under another that equals it by value, which"
                + " are one key to Braid. List the key's class in the setting braid.keys.by-bytes to keep them apart");
    }
}

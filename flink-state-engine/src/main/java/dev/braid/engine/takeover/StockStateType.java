package dev.braid.engine.takeover;

import dev.braid.common.JobStoppedException;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.runtime.state.ttl.TtlStateFactory;

/** The stored type of a stock state's values, or of a part of them. */
public final class StockStateType {
    private final StockState stock;
    private final String what;
    private final TypeSerializerSnapshot<?> snapshot;

    StockStateType(StockState stock, String what, TypeSerializerSnapshot<?> snapshot) {
        this.stock = stock;
        this.what = what;
        this.snapshot = snapshot;
    }

    /** A list's elements are its part 0. A map's keys are its part 0, and its values its part 1. */
    public StockStateType part(int index) {
        if (snapshot instanceof CompositeTypeSerializerSnapshot<?, ?> whole
                && index < whole.getNestedSerializerSnapshots().length) {
            return new StockStateType(stock, what, whole.getNestedSerializerSnapshots()[index]);
        }
        throw changed();
    }

    /** Whether each value follows a long, which is the clock's time from which it ages. */
    public boolean hasTtl() {
        return snapshot instanceof TtlStateFactory.TtlSerializerSnapshot;
    }

    public StockStateType withoutTtl() {
        return hasTtl() ? part(1) : this;
    }

    /** Reads the stored bytes as values that the job's serializer can write, under Flink's rules of evolution. */
    @SuppressWarnings("unchecked") // The check of compatibility answers for the type.
    public <T> TypeSerializer<T> readerFor(TypeSerializer<T> current) {
        var stored = (TypeSerializerSnapshot<T>) snapshot;
        if (current.snapshotConfiguration().resolveSchemaCompatibility(stored).isIncompatible()) {
            throw changed();
        }
        return stored.restoreSerializer();
    }

    private JobStoppedException changed() {
        return stock.refusal("the type of " + what + " is not one that the stored type can evolve into. Put the old"
                + " type back, and keep the inputs in their old order");
    }
}

package dev.braid.ttl.internal.eventtime;

import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes the time, whether there is a value, and the value by the user's serializer, which may evolve. */
final class StampedSerializer<T> extends ValueSerializer<Stamped<T>> {
    private static final long serialVersionUID = 1L;

    private final TypeSerializer<T> values;

    StampedSerializer(TypeSerializer<T> values) {
        this.values = values;
    }

    @Override
    public boolean isImmutableType() {
        return values.isImmutableType();
    }

    @Override
    public TypeSerializer<Stamped<T>> duplicate() {
        return new StampedSerializer<>(values.duplicate());
    }

    @Override
    public Stamped<T> copy(Stamped<T> from) {
        return from.value() == null ? from : new Stamped<>(values.copy(from.value()), from.time());
    }

    @Override
    public void serialize(Stamped<T> stamped, DataOutputView target) throws IOException {
        target.writeLong(stamped.time());
        target.writeBoolean(stamped.value() != null);
        if (stamped.value() != null) {
            values.serialize(stamped.value(), target);
        }
    }

    @Override
    @SuppressWarnings("NullAway") // T is nullable for a map that was given a null.
    public Stamped<T> deserialize(DataInputView source) throws IOException {
        long time = source.readLong();
        return new Stamped<>(source.readBoolean() ? values.deserialize(source) : null, time);
    }

    @Override
    protected Object identity() {
        return values;
    }

    @Override
    public TypeSerializerSnapshot<Stamped<T>> snapshotConfiguration() {
        return new Snapshot<T>().of(values);
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot<T> extends WrapperSnapshot<Stamped<T>> {
        public Snapshot() {
            super("event-time TTL", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The one nested serializer is the values'.
        protected TypeSerializer<Stamped<T>> restore(List<TypeSerializer<?>> nested) {
            return new StampedSerializer<>((TypeSerializer<T>) nested.get(0));
        }
    }
}

package dev.braid.view.internal;

import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** Lets one tree hold rows of several types. It nests the serializer of each, so each evolves as in any Flink state. */
final class CellSerializer extends ValueSerializer<Cell> {
    private static final long serialVersionUID = 1L;

    private final List<TypeSerializer<?>> slots;

    CellSerializer(List<TypeSerializer<?>> slots) {
        this.slots = List.copyOf(slots);
    }

    /** Differs, all but certainly, between serializers that may write one row as different bytes. */
    long fingerprint() throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        TypeSerializerSnapshot.writeVersionedSnapshot(out, snapshotConfiguration());
        return UUID.nameUUIDFromBytes(out.getCopyOfBuffer()).getLeastSignificantBits();
    }

    @Override
    public TypeSerializer<Cell> duplicate() {
        return new CellSerializer(
                slots.stream().<TypeSerializer<?>>map(TypeSerializer::duplicate).toList());
    }

    @Override
    public void serialize(Cell cell, DataOutputView out) throws IOException {
        Varints.write(cell.slot(), out);
        slots.get(cell.slot()).serialize(cell.get(), out);
    }

    @Override
    public Cell deserialize(DataInputView in) throws IOException {
        int slot = (int) Varints.read(in);
        return new Cell(slot, slots.get(slot).deserialize(in));
    }

    @Override
    protected Object identity() {
        return slots;
    }

    @Override
    public TypeSerializerSnapshot<Cell> snapshotConfiguration() {
        return new Snapshot().of(slots.toArray(new TypeSerializer<?>[0]));
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot extends WrapperSnapshot<Cell> {
        public Snapshot() {
            super("view cell", 1);
        }

        @Override
        protected TypeSerializer<Cell> restore(List<TypeSerializer<?>> nested) {
            return new CellSerializer(nested);
        }
    }
}

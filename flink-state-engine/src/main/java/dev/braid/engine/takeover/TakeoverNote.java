package dev.braid.engine.takeover;

import dev.braid.engine.types.Formats;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.DefaultOperatorStateBackend;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.OperatorStreamStateHandle;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.jspecify.annotations.Nullable;

/**
 * Says where an operator's stock state lies. It is raw operator state that goes to every subtask. Flink carries raw
 * state into no later checkpoint, so a restore has either the note or the state that was made from it, and never both.
 *
 * @param operator the stock operator's id, in hexadecimal
 */
public record TakeoverNote(String savepoint, String operator) {
    private static final int FORMAT = 1;

    /** The note that an operator is being restored with, if any. Braid's operator has no other raw state. */
    public static @Nullable TakeoverNote in(StateInitializationContext restore) throws IOException {
        Iterator<StatePartitionStreamProvider> parts =
                restore.getRawOperatorStateInputs().iterator();
        if (!parts.hasNext()) {
            return null;
        }
        var in = new DataInputViewStreamWrapper(parts.next().getStream());
        Formats.requireKnown("takeover note", in.readInt(), FORMAT);
        return new TakeoverNote(in.readUTF(), in.readUTF());
    }

    OperatorStateHandle asState() throws IOException {
        var out = new DataOutputSerializer(256);
        out.writeInt(FORMAT);
        out.writeUTF(savepoint);
        out.writeUTF(operator);
        return new OperatorStreamStateHandle(
                Map.of(
                        DefaultOperatorStateBackend.DEFAULT_OPERATOR_STATE_NAME,
                        new OperatorStateHandle.StateMetaInfo(new long[] {0}, OperatorStateHandle.Mode.UNION)),
                new ByteStreamStateHandle("braid-takeover-" + operator, out.getCopyOfBuffer()));
    }
}

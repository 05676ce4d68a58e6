package dev.braid.engine.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.FlinkRelease;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorState;

/**
 * Flink 1.20 stores only the hash of a uid, so there an operator notes its own where the metadata shows it: in the name
 * of an empty state, or at the end of a source's enumerator state. On Flink 2 nothing is noted.
 */
public final class UidNote {
    private static final String START = "braid.uid<";
    private static final String END = ">uid.braid";
    private static final Pattern NOTE =
            Pattern.compile(Pattern.quote(START) + "(.*?)" + Pattern.quote(END), Pattern.DOTALL);

    private UidNote() {}

    /** Only for an operator that has other state, since one with a note cannot be removed unnoticed. */
    public static void leave(OperatorStateStore states, String uid) throws Exception {
        if (FlinkRelease.IS_1_20) {
            states.getListState(new ListStateDescriptor<>(START + uid + END, Types.BOOLEAN));
        }
    }

    /** What a source appends to its enumerator's state, and skips when it reads that. */
    public static byte[] suffix(String uid) {
        return FlinkRelease.IS_1_20 ? (START + uid + END).getBytes(UTF_8) : new byte[0];
    }

    static Stream<String> in(OperatorState operator) {
        Stream<String> names = operator.getStates().stream()
                .flatMap(subtask -> subtask.getManagedOperatorState().stream())
                .flatMap(handle -> handle.getStateNameToPartitionOffsets().keySet().stream());
        Stream<String> enumerator =
                Stream.ofNullable(operator.getCoordinatorState()).map(handle -> new String(handle.getData(), UTF_8));
        return Stream.concat(names, enumerator)
                .flatMap(text -> NOTE.matcher(text).results())
                .map(note -> note.group(1));
    }
}

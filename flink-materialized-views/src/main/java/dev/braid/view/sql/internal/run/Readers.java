package dev.braid.view.sql.internal.run;

import dev.braid.connect.InputException;
import dev.braid.engine.takeover.UidNote;
import dev.braid.view.Weighted;
import dev.braid.view.sql.SqlRow;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.jspecify.annotations.Nullable;

/**
 * Remembers who has read a table or a view from the start, of those who could not be filled. One who joins at a restore
 * would get retractions of rows that it never saw, and miss the rest in silence, so that is refused.
 */
final class Readers implements MapFunction<Weighted<SqlRow>, Weighted<SqlRow>>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    /** In every stored list but those from before fills, which name each view and each reader outside the script. */
    private static final String FILLS = "";

    private static final Pattern VERSION = Pattern.compile("-\\p{XDigit}{16}-reader$");

    private final String relation;
    private final String uid;

    /** What a message calls each reader that cannot be filled, by its id. Both maps grow while the job is built. */
    private final HashMap<String, String> unfillable = new HashMap<>();

    /** The readers as a list from before fills names them. */
    private final HashMap<String, Owner> owners = new HashMap<>();

    private transient @Nullable ListState<List<String>> stored;

    private record Owner(String name, boolean fillable) implements Serializable {}

    Readers(String relation, String uid) {
        this.relation = relation;
        this.uid = uid;
    }

    void addUnfillable(String id, String name) {
        unfillable.put(id, name);
    }

    /** Adds a view or a reader outside the script, and says whether state from before fills could fill it. */
    void addOwner(String id, String name, boolean fillable) {
        owners.put(id, new Owner(name, fillable));
    }

    @Override
    public Weighted<SqlRow> map(Weighted<SqlRow> change) {
        return change;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        UidNote.leave(context.getOperatorStateStore(), uid);
        stored = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.readers.v1", Types.LIST(Types.STRING)));
        for (List<String> earlier : stored.get()) {
            if (earlier.contains(FILLS)) {
                unfillable.forEach((id, name) -> require(earlier.contains(id), name, notHeld()));
            } else {
                owners.forEach((id, owner) -> require(
                        earlier.contains(id) || (owner.fillable && !hasOtherVersion(earlier, id)),
                        owner.name,
                        unfillable.containsValue(owner.name)
                                ? notHeld()
                                : ", and an earlier version of Braid took that checkpoint. Restore it with the job as"
                                        + " it was, stop that with a savepoint, and make the change then"));
            }
        }
    }

    /** A served copy of that time does not know which version of its view it holds. */
    private static boolean hasOtherVersion(List<String> earlier, String id) {
        String view = VERSION.matcher(id).replaceFirst("");
        return earlier.stream()
                .anyMatch(each -> VERSION.matcher(each).replaceFirst("").equals(view));
    }

    private static String notHeld() {
        return ", which the job does not hold. Have it read streams, or tables that are declared again under new names,"
                + " or start the job afresh";
    }

    private void require(boolean served, String reader, String why) {
        if (!served) {
            throw new SuppressRestartsException(new InputException(reader
                    + " is new or has changed since the checkpoint, so it has missed the earlier rows of " + relation
                    + why));
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        List<String> ids = new ArrayList<>(unfillable.keySet());
        ids.add(FILLS);
        Objects.requireNonNull(stored).update(List.of(ids));
    }
}

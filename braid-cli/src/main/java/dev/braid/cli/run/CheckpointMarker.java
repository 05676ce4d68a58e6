package dev.braid.cli.run;

import dev.braid.table.InOrder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SavepointType.PostCheckpointAction;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Leaves proof of each checkpoint, so that its loss is not taken for a first run. It also notes where {@code flink
 * stop} puts its savepoint: only an operator can tell that from the end of the input, since the job is FINISHED after
 * both.
 */
final class CheckpointMarker extends AbstractStreamOperator<Void> implements OneInputStreamOperator<Void, Void> {
    private static final String UID = "checkpoint-marks";
    private static final long serialVersionUID = 1L;

    private final CheckpointFolder folder;

    private CheckpointMarker(CheckpointFolder folder) {
        this.folder = folder;
    }

    /** A finished task sees no more checkpoints. So there is one marker, and it outlasts every subtask of results. */
    static void follow(DataStream<Result> results, CheckpointFolder folder) {
        InOrder.flatMap(results, UID + "-feed", Types.VOID, (result, out) -> {})
                .transform(UID, Types.VOID, new CheckpointMarker(folder))
                .uid(UID)
                .setParallelism(1);
    }

    @Override
    public void processElement(StreamRecord<Void> never) {}

    @Override
    public OperatorSnapshotFutures snapshotState(
            long id, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        if (options.getCheckpointType() instanceof SavepointType savepoint
                && savepoint.getPostCheckpointAction() == PostCheckpointAction.SUSPEND) {
            folder.markStopping(
                    id, AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation()));
        }
        return super.snapshotState(id, time, options, streams);
    }

    @Override
    public void notifyCheckpointComplete(long id) throws Exception {
        super.notifyCheckpointComplete(id);
        folder.markCompleted(getRuntimeContext().getJobInfo().getJobId().toHexString(), id);
    }
}

package dev.braid.examples.command.run;

import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SavepointType.PostCheckpointAction;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Passes results on, and leaves proof of each checkpoint, so that its loss is not taken for a first run. It also notes
 * where {@code flink stop} puts its savepoint: only an operator can tell that from the end of the input, since the job
 * is FINISHED after both.
 */
final class CheckpointMarker extends AbstractStreamOperator<Result> implements OneInputStreamOperator<Result, Result> {
    private static final long serialVersionUID = 1L;

    private final CheckpointFolder folder;

    CheckpointMarker(CheckpointFolder folder) {
        this.folder = folder;
    }

    @Override
    public void processElement(StreamRecord<Result> result) {
        output.collect(result);
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long id, long time, CheckpointOptions options, CheckpointStreamFactory streams) throws Exception {
        if (writesMarks()
                && options.getCheckpointType() instanceof SavepointType savepoint
                && savepoint.getPostCheckpointAction() == PostCheckpointAction.SUSPEND) {
            folder.markStopping(
                    id, AbstractFsCheckpointStorageAccess.decodePathFromReference(options.getTargetLocation()));
        }
        return super.snapshotState(id, time, options, streams);
    }

    @Override
    public void notifyCheckpointComplete(long id) throws Exception {
        super.notifyCheckpointComplete(id);
        if (writesMarks()) {
            folder.markCompleted(getRuntimeContext().getJobInfo().getJobId().toHexString(), id);
        }
    }

    private boolean writesMarks() {
        return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
    }
}

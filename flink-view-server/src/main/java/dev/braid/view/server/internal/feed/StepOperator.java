package dev.braid.view.server.internal.feed;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.engine.memory.Mail;
import dev.braid.engine.memory.Pool;
import dev.braid.engine.memory.SlotBudget;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.view.ZStream;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.spi.Fills;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.IOUtils;

/**
 * Makes a changelog of a view's deltas: entries in step order, and a commit before each barrier. It has one subtask,
 * as a server has one writer for each view, so that no entry of an open step is ever part of a checkpoint's output.
 * A table or a stream has no steps of its own: its entries pass at once, and each commit ends a step.
 */
public abstract class StepOperator<O> extends ChainedOperator<O> implements OneInputStreamOperator<Delta, O> {
    private static final long serialVersionUID = 1L;

    /** Covers this operator's list state and the bytes of {@link UnfinishedSteps} and {@link HeldRows}. */
    private static final int FORMAT = 1;

    interface Entries {
        void accept(Entry entry) throws Exception;
    }

    protected final String name;
    protected final Shape shape;

    /** The version of the script's view that it reads, or empty. */
    private String version = "";

    /** Whether the held rows are another version's. They stay until this one's first step takes their place. */
    private transient boolean outdated;

    private transient ListState<String> progress;
    private transient SlotBudget budget;
    private transient UnfinishedSteps open;
    private transient HeldRows rows;
    private transient ViewCommit last;
    private transient long closed;
    private transient boolean loaded;
    private transient boolean changed;

    @SuppressWarnings("NullAway.Init") // Flink calls initializeState first.
    protected StepOperator(String name, Shape shape) {
        this.name = name;
        this.shape = shape;
    }

    public final SingleOutputStreamOperator<O> attach(DataStream<Delta> deltas, String role, TypeInformation<O> type) {
        String uid = role + "-" + name.toLowerCase(Locale.ROOT);
        // Only a script's own copies start again with their view. What Java makes of one may have other inputs too.
        version = Fills.exits(deltas).stream()
                .filter(exit ->
                        shape.kind() == Shape.Kind.VIEW && !exit.reader().equals(Fills.IN_JAVA))
                .map(Fills.Exit::version)
                .findAny()
                .orElse("");
        return OrderedShuffles.keyBy(deltas, Delta::key, Types.STRING)
                .transform(uid, type, this)
                .uid(uid)
                .forceNonParallel();
    }

    /** Takes an entry of the commit that is under way. */
    protected abstract void emit(long commit, long step, Entry entry) throws Exception;

    /** Every entry of the commit has been emitted. */
    protected abstract void seal(ViewCommit commit) throws Exception;

    @Override
    public final void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        progress = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.view.progress", Types.STRING));
        last = ViewCommit.NONE;
        long[] index = {};
        boolean viewChanged = false;
        for (String saved : progress.get()) {
            JsonRecord json = JsonRecord.parse(saved);
            JsonFields.requireFormat(JsonFields.number(json, "format"), "the saved state of " + name, FORMAT);
            JsonRecord savedShape = JsonFields.nested(json, "shape");
            if (shape.kind() != Shape.Kind.STREAM && !savedShape.equals(shape.toJson())) {
                throw new InputException(name + " was saved as " + savedShape + ", and is now " + shape.toJson()
                        + "; keep its columns, or start the job without its state");
            }
            last = ViewCommit.fromJson(JsonFields.nested(json, "commit"));
            index = JsonFields.numbers(json, "open");
            Object savedVersion = json.fields().getOrDefault("version", "");
            viewChanged = !"".equals(savedVersion) && !version.isEmpty() && !version.equals(savedVersion);
            outdated = viewChanged || "yes".equals(json.fields().get("outdated"));
        }
        closed = last.step();
        loaded = closed >= 0 || shape.kind() == Shape.Kind.STREAM;
        budget = new SlotBudget(getContainingTask().getEnvironment(), getOperatorConfig());
        Pool heap = budget.heap();
        Mail mail = Mail.to(getContainingTask()
                .getMailboxExecutorFactory()
                .createExecutor(getOperatorConfig().getChainIndex()));
        open = new UnfinishedSteps(new Blobs(getKeyedStateBackend(), "braid.view.open"), index, heap, mail);
        rows = new HeldRows(name, shape.isKeyed(), new Blobs(getKeyedStateBackend(), "braid.view.rows"), heap, mail);
        for (int i = 0; viewChanged && i < index.length; i += 2) {
            open.remove(index[i]);
        }
    }

    @Override
    public void processElement(StreamRecord<Delta> element) throws Exception {
        Delta delta = element.getValue();
        if (shape.kind() != Shape.Kind.VIEW) {
            Entry entry = new Entry(delta.key(), delta.row(), delta.weight());
            if (shape.kind() == Shape.Kind.TABLE) {
                rows.set(entry);
            }
            pass(closed + 1, entry);
        } else if (element.getTimestamp() > closed) {
            open.add(element.getTimestamp(), delta);
        } else {
            throw new InputException(
                    element.hasTimestamp()
                            ? "a row of " + name + " has step " + element.getTimestamp() + ", and steps through "
                                    + closed + " are closed; steps count up from 0, and a watermark closes them"
                            : "a row of " + name + " has no timestamp, which is its step");
        }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        loaded = true;
        if (shape.kind() == Shape.Kind.VIEW) {
            long through = mark.getTimestamp();
            if (outdated && through > closed && through >= ZStream.FIRST_STEP) {
                retractAll(through);
            }
            for (Long step = open.firstThrough(through); step != null; step = open.firstThrough(through)) {
                close(step);
            }
            // A watermark before the first step says that it is under way, and not that the view is empty.
            if (through >= ZStream.FIRST_STEP) {
                // The end of the input is no step. An input without any has an empty step 0.
                closed = Math.max(closed, through == Long.MAX_VALUE ? 0 : through);
            }
        }
    }

    @Override
    public final void processWatermarkStatus(WatermarkStatus status) {
        loaded |= status.isIdle();
    }

    private void retractAll(long through) throws Exception {
        Long first = open.firstThrough(through);
        long step = first != null ? first : through == Long.MAX_VALUE ? closed + 1 : through;
        rows.forEach(entry -> open.add(step, new Delta(entry.key(), entry.row(), -entry.copies())));
        outdated = false;
    }

    private void close(long step) throws Exception {
        open.read(step, rows::add);
        open.read(step, delta -> {
            Entry outcome = rows.settle(delta.key(), step);
            if (outcome != null) {
                pass(step, outcome);
            }
        });
        open.remove(step);
        closed = step;
    }

    private void pass(long step, Entry entry) throws Exception {
        emit(last.number() + 1, step, entry);
        changed = true;
    }

    protected final ViewCommit lastCommit() {
        return last;
    }

    /** Makes the commit that is under way come after one that another run made. */
    protected final void continueAfter(long commit) {
        last = new ViewCommit(Math.max(last.number(), commit), last.step(), last.token());
    }

    protected final boolean holds(String key) throws IOException {
        return rows.has(key);
    }

    /** Emits every row that is held. Only at the start of a commit. */
    protected final void restateAll() throws Exception {
        rows.forEach(entry -> emit(last.number() + 1, Math.max(closed, 0), entry));
    }

    /** Ends the commit that is under way, unless it is empty and {@code evenIfEmpty} is false. */
    protected final void commit(boolean evenIfEmpty) throws Exception {
        if (shape.kind() != Shape.Kind.VIEW && loaded && (changed || closed < 0)) {
            closed++;
        }
        if (evenIfEmpty || changed || closed != last.step()) {
            changed = false;
            last = last.next(closed);
            seal(last);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        commit(false);
        rows.flush();
        progress.update(List.of(JsonFields.record(
                        Map.entry("format", FORMAT),
                        Map.entry("shape", shape.toJson()),
                        Map.entry("commit", last.toJson()),
                        Map.entry("version", version),
                        Map.entry("outdated", outdated ? "yes" : "no"),
                        Map.entry("open", open.spill()))
                .toString()));
    }

    @Override
    public void finish() throws Exception {
        processWatermark(Watermark.MAX_WATERMARK);
        commit(false);
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(open, rows, budget, super::close);
    }
}

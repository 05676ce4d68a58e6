package dev.braid.join.testing;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.runtime.partitioner.ConfigurableStreamPartitioner;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;

/** One run of a job, from its start or restore until it is killed: the subtasks and the channels between them. */
final class Deployment implements AutoCloseable {
    private final Map<Integer, Stage> stagesUpstreamFirst = new LinkedHashMap<>();
    private final Map<String, OutputRouter> inlets = new HashMap<>();
    private final List<Subtask> subtasks = new ArrayList<>();
    private final Host host;
    private final boolean dropsUnclaimed;
    private final Wiring wiring;
    private final StreamGraph graph;

    Deployment(Consumer<Wiring> job, DriverOptions options, Host host, Map<String, Stage.Saved> snapshot)
            throws Exception {
        this.host = host;
        dropsUnclaimed = options.configuration().get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE);
        wiring = new Wiring(options.configuration());
        job.accept(wiring);
        graph = wiring.environment.getStreamGraph();
        try {
            for (StreamNode node : graph.getStreamNodes().stream()
                    .sorted(Comparator.comparing(StreamNode::getId))
                    .toList()) {
                stageOf(node);
            }
            open(snapshot);
        } catch (Exception e) {
            IOUtils.closeQuietly(this);
            throw e;
        }
    }

    boolean hasInlet(String name) {
        return inlets.containsKey(name);
    }

    OutputRouter inlet(String name) {
        if (!hasInlet(name)) {
            throw new IllegalArgumentException("The job has no input '" + name + "'; it has " + inlets.keySet());
        }
        return inlets.get(name);
    }

    List<Subtask> subtasks() {
        return subtasks;
    }

    List<Subtask> subtasksOf(String uid) {
        return stagesUpstreamFirst.values().stream()
                .filter(stage -> uid.equals(stage.node.getTransformationUID()))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("The job has no operator with uid '" + uid + "'"))
                .subtasks;
    }

    /**
     * Runs one mail or makes one delivery, and says whether there was any. With a null {@code random}, mail goes first
     * and then the channel furthest upstream.
     */
    boolean step(boolean mail, boolean deliveries, Random random) throws Exception {
        List<RunnableWithException> ready = new ArrayList<>();
        if (mail) {
            subtasks.stream().filter(Subtask::hasMail).forEach(subtask -> ready.add(subtask::runOneMail));
        }
        if (deliveries) {
            stagesUpstreamFirst.values().forEach(stage -> addDeliveries(stage, ready));
        }
        return runOneOf(ready, random);
    }

    /** An aligned checkpoint: each operator takes in all that was sent ahead of the barrier. No mail is run. */
    Map<String, Stage.Saved> snapshot(SnapshotType type, Random random) throws Exception {
        long id = ++host.lastCheckpointId;
        Map<String, Stage.Saved> snapshot = new HashMap<>();
        for (Stage stage : stagesUpstreamFirst.values()) {
            List<RunnableWithException> ready = new ArrayList<>();
            do {
                ready.clear();
                addDeliveries(stage, ready);
            } while (runOneOf(ready, random));
            List<OperatorSubtaskState> states = new ArrayList<>();
            for (Subtask subtask : stage.subtasks) {
                states.add(subtask.snapshot(id, host.processingTime, type));
            }
            if (!states.isEmpty()) {
                boolean finished = stage.subtasks.stream().allMatch(Subtask::isFinished);
                snapshot.put(stage.id, new Stage.Saved(states, Stage.maxParallelismOf(stage.node), finished));
            }
        }
        for (Subtask subtask : subtasks) {
            subtask.notifyComplete(id);
        }
        return snapshot;
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(
                subtasks.stream().<AutoCloseable>map(subtask -> subtask::kill).toList());
    }

    private static void addDeliveries(Stage stage, List<RunnableWithException> ready) {
        for (Channel channel : stage.incoming) {
            if (!channel.isEmpty()) {
                ready.add(channel::deliverOne);
            }
        }
    }

    private static boolean runOneOf(List<RunnableWithException> ready, Random random) throws Exception {
        if (ready.isEmpty()) {
            return false;
        }
        ready.get(random == null ? 0 : random.nextInt(ready.size())).run();
        return true;
    }

    private void open(Map<String, Stage.Saved> snapshot) throws Exception {
        Map<String, Stage.Saved> unclaimed = new HashMap<>(snapshot);
        for (Stage stage : stagesUpstreamFirst.values()) {
            stage.open(stage.subtasks.isEmpty() ? null : unclaimed.remove(stage.id));
        }
        unclaimed.values().removeIf(saved -> !saved.hasState());
        if (!unclaimed.isEmpty() && !dropsUnclaimed) {
            throw new IllegalStateException("The snapshot holds state of " + unclaimed.keySet()
                    + ", but the new job has no such operator; keep each uid the same");
        }
        wiring.outletsByNode.values().forEach(name -> host.outlets.get(name).status(WatermarkStatus.ACTIVE));
    }

    private Stage stageOf(StreamNode node) throws Exception {
        Stage known = stagesUpstreamFirst.get(node.getId());
        if (known != null) {
            return known;
        }
        for (StreamEdge edge : node.getInEdges()) {
            stageOf(graph.getSourceVertex(edge));
        }
        Stage stage = new Stage(idOf(node), node);
        populate(stage);
        for (StreamEdge edge : node.getInEdges()) {
            connect(stagesUpstreamFirst.get(edge.getSourceId()), edge, stage);
        }
        stagesUpstreamFirst.put(node.getId(), stage);
        return stage;
    }

    /** The uid; failing that, the operator's name and its place among those of the same name. */
    private String idOf(StreamNode node) {
        if (node.getTransformationUID() != null) {
            return node.getTransformationUID();
        }
        long earlier = stagesUpstreamFirst.values().stream()
                .filter(stage -> stage.node.getOperatorName().equals(node.getOperatorName()))
                .count();
        return node.getOperatorName() + " #" + (earlier + 1);
    }

    private void populate(Stage stage) throws Exception {
        StreamNode node = stage.node;
        if (wiring.inletsByNode.containsKey(node.getId())) {
            stage.outputs.add(new OutputRouter(this::recordSideOutput));
            inlets.put(wiring.inletsByNode.get(node.getId()), stage.outputs.get(0));
        } else if (wiring.outletsByNode.containsKey(node.getId())) {
            Tap tap = host.outlets.computeIfAbsent(wiring.outletsByNode.get(node.getId()), name -> new Tap());
            stage.gatesBySubtask.add(List.of(new InputGate(tap)));
        } else if (node.getInEdges().isEmpty()) {
            throw new IllegalArgumentException(
                    "The driver runs no sources, but the job has '" + node.getOperatorName() + "'; use an Inlet");
        } else {
            for (int index = 0; index < node.getParallelism(); index++) {
                OutputRouter output = new OutputRouter(this::recordSideOutput);
                Subtask subtask = new Subtask(graph, node, index, host, output);
                subtasks.add(subtask);
                stage.subtasks.add(subtask);
                stage.outputs.add(output);
                stage.gatesBySubtask.add(subtask.gates);
            }
        }
    }

    @SuppressWarnings("unchecked") // The graph has already matched each operator's types to its edges.
    private void connect(Stage from, StreamEdge edge, Stage to) throws Exception {
        int input = Math.max(0, edge.getTypeNumber() - 1);
        TypeSerializer<Object> serializer = (TypeSerializer<Object>) to.node.getTypeSerializersIn()[input];
        boolean reusesObjects = graph.getExecutionConfig().isObjectReuseEnabled() && !to.subtasks.isEmpty();
        for (int sender = 0; sender < from.outputs.size(); sender++) {
            StreamPartitioner<Object> partitioner = (StreamPartitioner<Object>)
                    InstantiationUtil.clone(edge.getPartitioner(), OperatorHarness.userCode());
            if (partitioner instanceof ConfigurableStreamPartitioner byKeyGroup) {
                byKeyGroup.configure(Stage.maxParallelismOf(to.node));
            }
            List<List<InputGate>> receivers = partitioner instanceof ForwardPartitioner
                    ? List.of(to.gatesBySubtask.get(sender))
                    : to.gatesBySubtask;
            List<Channel> channels = receivers.stream()
                    .map(gates -> new Channel(gates.get(input), serializer.duplicate(), reusesObjects))
                    .toList();
            to.incoming.addAll(channels);
            from.outputs.get(sender).connect(edge.getOutputTag(), partitioner, channels);
        }
    }

    private <X> void recordSideOutput(OutputTag<X> tag, StreamRecord<X> row, long watermark) {
        X copy = tag.getTypeInfo()
                .createSerializer(graph.getExecutionConfig().getSerializerConfig())
                .copy(row.getValue());
        host.sideOutput(tag.getId()).row(OutputRouter.withValue(row, copy), watermark);
    }
}

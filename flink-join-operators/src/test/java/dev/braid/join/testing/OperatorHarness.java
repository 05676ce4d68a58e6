package dev.braid.join.testing;

import dev.braid.ttl.BraidOptions;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.metrics.CharacterFilter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.metrics.groups.TaskManagerMetricGroup;
import org.apache.flink.runtime.metrics.groups.TaskMetricGroup;
import org.apache.flink.runtime.metrics.util.TestingMetricRegistry;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.runtime.util.TestingTaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.util.InstantiationUtil;

/** Flink's operator harness, set up from a node of the stream graph as a task manager would set up the operator. */
final class OperatorHarness extends AbstractStreamOperatorTestHarness<Object> {
    private static final String OPERATOR_SCOPE = "taskmanager.job.task.operator.";
    private static final int MANAGED_MEMORY = 64 << 20;

    OperatorHarness(
            StreamGraph graph, StreamNode node, int index, Host host, OutputRouter output, Map<String, Metric> metrics)
            throws Exception {
        super(new RoutedOperatorFactory(copyOfFactory(node), output), environment(graph, node, index, host, metrics));
        config.setOperatorName(node.getOperatorName());
        config.setupNetworkInputs(node.getTypeSerializersIn());
        config.setTypeSerializerOut(node.getTypeSerializerOut());
        for (StreamEdge edge : node.getOutEdges()) {
            if (edge.getOutputTag() != null) {
                config.setTypeSerializerSideOut(
                        edge.getOutputTag(),
                        edge.getOutputTag().getTypeInfo().createSerializer(executionConfig.getSerializerConfig()));
            }
        }
        KeySelector<?, ?>[] keys = node.getStatePartitioners();
        for (int input = 0; input < keys.length; input++) {
            config.setStatePartitioner(input, keys[input]);
        }
        config.setStateKeySerializer(node.getStateKeySerializer());
        // A tiny cache comes with as little for indexes, so that a test reaches the rows which they have no room for.
        graph.getJobConfiguration()
                .getOptional(BraidOptions.CACHE_SIZE)
                .ifPresent(cache -> config.setManagedMemoryFractionOperatorOfUseCase(
                        ManagedMemoryUseCase.OPERATOR, Math.min(1, (double) cache.getBytes() / MANAGED_MEMORY)));
        config.serializeAllConfigs();
        setStateBackend(StateBackendLoader.loadStateBackendFromConfig(graph.getJobConfiguration(), userCode(), null));
        setCheckpointStorage(new JobManagerCheckpointStorage(Integer.MAX_VALUE));
    }

    StreamOperator<Object> operator() {
        return operator;
    }

    /** Stops as a cancelled task does. The inherited close() would first let the operator finish. */
    void kill() throws Exception {
        processingTimeService.shutdownService();
        try {
            if (operator != null) {
                operator.close();
            }
        } finally {
            mockTask.getCancelables().close();
            getEnvironment().getMemoryManager().shutdown();
        }
    }

    static ClassLoader userCode() {
        return Thread.currentThread().getContextClassLoader();
    }

    @SuppressWarnings("unchecked") // The graph has already matched each operator's types to its edges.
    private static StreamOperatorFactory<Object> copyOfFactory(StreamNode node) throws Exception {
        return (StreamOperatorFactory<Object>) InstantiationUtil.clone(node.getOperatorFactory(), userCode());
    }

    private static MockEnvironment environment(
            StreamGraph graph, StreamNode node, int index, Host host, Map<String, Metric> metrics) {
        Configuration configuration = graph.getJobConfiguration();
        String[] temporary = {host.directory().getPath()};
        MockEnvironment environment = MockEnvironment.builder()
                .setTaskName(node.getOperatorName())
                .setParallelism(node.getParallelism())
                .setMaxParallelism(Stage.maxParallelismOf(node))
                .setSubtaskIndex(index)
                .setExecutionConfig(graph.getExecutionConfig())
                .setUserCodeClassLoader(userCode())
                .setManagedMemorySize(MANAGED_MEMORY)
                .setIOManager(host.files)
                .setMetricGroup(recordingInto(metrics))
                .setTaskManagerRuntimeInfo(
                        new TestingTaskManagerRuntimeInfo(configuration, temporary, "localhost", host.directory()))
                .build();
        environment.getJobConfiguration().addAll(configuration);
        return environment;
    }

    private static TaskMetricGroup recordingInto(Map<String, Metric> metrics) {
        TestingMetricRegistry registry = TestingMetricRegistry.builder()
                .setRegisterConsumer((metric, name, group) -> {
                    String path = group.getLogicalScope(CharacterFilter.NO_OP_FILTER, '.') + '.' + name;
                    if (path.startsWith(OPERATOR_SCOPE)) {
                        metrics.put(path.substring(OPERATOR_SCOPE.length()), metric);
                    }
                })
                .build();
        return TaskManagerMetricGroup.createTaskManagerMetricGroup(registry, "localhost", ResourceID.generate())
                .addJob(new JobID(), "driver")
                .addTask(ExecutionAttemptID.randomId(), "driver");
    }
}

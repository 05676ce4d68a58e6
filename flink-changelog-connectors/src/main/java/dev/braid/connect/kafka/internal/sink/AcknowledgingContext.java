package dev.braid.connect.kafka.internal.sink;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobInfo;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.producer.RecordMetadata;

/** A writer's context, under which Flink's Kafka writer passes on the broker's answer to each record. */
record AcknowledgingContext(WriterInitContext task, Consumer<RecordMetadata> answers) implements WriterInitContext {
    @Override
    @SuppressWarnings("unchecked") // Flink's Kafka writer asks for a consumer of RecordMetadata.
    public <M> Optional<Consumer<M>> metadataConsumer() {
        return Optional.of((Consumer<M>) answers);
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
        return task.getUserCodeClassLoader();
    }

    @Override
    public MailboxExecutor getMailboxExecutor() {
        return task.getMailboxExecutor();
    }

    @Override
    public ProcessingTimeService getProcessingTimeService() {
        return task.getProcessingTimeService();
    }

    @Override
    public SinkWriterMetricGroup metricGroup() {
        return task.metricGroup();
    }

    @Override
    public SerializationSchema.InitializationContext asSerializationSchemaInitializationContext() {
        return task.asSerializationSchemaInitializationContext();
    }

    @Override
    public boolean isObjectReuseEnabled() {
        return task.isObjectReuseEnabled();
    }

    @Override
    public <I> TypeSerializer<I> createInputSerializer() {
        return task.createInputSerializer();
    }

    @Override
    public OptionalLong getRestoredCheckpointId() {
        return task.getRestoredCheckpointId();
    }

    @Override
    public JobInfo getJobInfo() {
        return task.getJobInfo();
    }

    @Override
    public TaskInfo getTaskInfo() {
        return task.getTaskInfo();
    }
}

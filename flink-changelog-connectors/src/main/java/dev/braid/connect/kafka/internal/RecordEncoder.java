package dev.braid.connect.kafka.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.Oversized;
import dev.braid.connect.kafka.spi.SizeLimit;
import dev.braid.engine.report.Claims;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.serialization.RuntimeContextInitializationContextAdapters;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.header.Header;

/**
 * Serializes rows ahead of the sink, and sets aside those that are too large. Each subtask makes sure of the topic
 * before its first row, or a broker that creates topics on demand would create this one with its own defaults.
 */
public final class RecordEncoder<T> extends ProcessFunction<T, Encoded>
        implements CheckpointedFunction, Claims.Listener {
    private static final long serialVersionUID = 1L;

    private final OutputTopic target;
    private final RecordEncoding<T> encoding;
    private final Oversized rule;
    private final boolean eventTime;
    private transient boolean restored;
    private transient StampLimits stamps;
    private transient SizeLimit limit;
    private transient Oversized.Handler oversized;

    /** The records for the sink, and the reports of the rows that were too large for it. */
    public record Outputs(DataStream<Encoded> records, DataStream<JsonRecord> reports) {}

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    public RecordEncoder(OutputTopic target, RecordEncoding<T> encoding, Oversized rule, boolean eventTime) {
        this.target = target;
        this.encoding = encoding;
        this.rule = rule;
        this.eventTime = eventTime;
    }

    /** Each branch of a union gets an encoder of its own parallelism, so that a key's changes stay in order. */
    public Outputs attach(DataStream<T> rows, String uid) {
        var env = rows.getExecutionEnvironment();
        Transformation<T> upstream = rows.getTransformation();
        if (!(upstream instanceof UnionTransformation<T>)) {
            SingleOutputStreamOperator<Encoded> records =
                    Claims.process(rows, this, new EncodedType()).name(uid).uid(uid);
            records.getTransformation().setParallelism(upstream.getParallelism(), upstream.isParallelismConfigured());
            return new Outputs(records, records.getSideOutput(Oversized.REPORTS));
        }
        List<Transformation<Encoded>> records = new ArrayList<>();
        List<Transformation<JsonRecord>> reports = new ArrayList<>();
        for (Transformation<?> branch : upstream.getInputs()) {
            @SuppressWarnings("unchecked") // A union's inputs have its type.
            Outputs part = attach(new DataStream<>(env, (Transformation<T>) branch), uid + "-" + records.size());
            records.add(part.records().getTransformation());
            reports.add(part.reports().getTransformation());
        }
        return new Outputs(
                new DataStream<>(env, new UnionTransformation<>(records)),
                new DataStream<>(env, new UnionTransformation<>(reports)));
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
        restored = context.isRestored();
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {}

    @Override
    public void claimed(Claims claims) {
        oversized = rule.open(claims, getRuntimeContext().getMetricGroup());
    }

    @Override
    @SuppressWarnings("NullAway.Init") // The claims are told first.
    public void open(OpenContext context) throws Exception {
        Config settings =
                target.await(restored || getRuntimeContext().getTaskInfo().getAttemptNumber() > 0);
        target.requireFit(settings, encoding.hasKeys(), rule.wording());
        limit = new SizeLimit(target, settings);
        stamps = new StampLimits(target.topic(), settings);
        encoding.open(RuntimeContextInitializationContextAdapters.serializationAdapter(getRuntimeContext()));
    }

    @Override
    public void processElement(T row, Context context, Collector<Encoded> out) {
        Long time = eventTime ? context.timestamp() : null;
        if (time != null && time >= 0) {
            stamps.check(time, System.currentTimeMillis());
        }
        Encoded record = encoding.encode(row);
        Header[] headers = record.headers().toList().toArray(Header[]::new);
        String excess = limit.excess(record.key(), record.value(), headers);
        if (excess == null) {
            out.collect(record);
            return;
        }
        oversized.setAside(
                record.key(),
                record.value(),
                record.headers(),
                excess,
                report -> context.output(Oversized.REPORTS, report));
        // Left as it is, a table's topic would pass off the key's earlier row as its current one.
        if (target.compacted() && limit.excess(record.key(), null) == null) {
            out.collect(new Encoded(record.key(), null, KafkaHeaders.NONE));
        }
    }
}

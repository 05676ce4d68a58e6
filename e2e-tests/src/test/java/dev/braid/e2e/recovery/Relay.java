package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.ttl.BraidOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One job's state, handed from run to run. Each run has settings of its own, and takes the input a little further. */
final class Relay {
    private final List<Pipeline> pipelines;
    private final Path folder;
    private @Nullable String state;

    /** How a run ends, and with what. */
    enum Handover {
        CANONICAL,
        NATIVE,
        /** The job is killed after a checkpoint that it takes while it is congested. */
        CHECKPOINT
    }

    Relay(List<Pipeline> pipelines, Path folder, @Nullable String state) {
        this.pipelines = pipelines;
        this.folder = folder;
        this.state = state;
        Controls.reset();
    }

    /** Reads this many more rows, with a joiner that throws half-way, and returns the state that it leaves. */
    String run(int rows, int parallelism, String settings, Handover handover) throws Exception {
        try (Job job = start(parallelism, settings)) {
            release(job, rows / 3);
            job.checkpoint();
            Controls.FAULT.set(true);
            release(job, rows / 3);
            job.await("a restart", () -> job.restarts() > 0);
            job.awaitRunning();
            Controls.congested = handover == Handover.CHECKPOINT;
            release(job, rows - rows / 3 * 2);
            state = handover == Handover.CHECKPOINT
                    ? job.checkpoint()
                    : job.stop(folder, false, SavepointFormatType.valueOf(handover.name()));
            if (handover == Handover.CHECKPOINT && settings.contains("unaligned")) {
                assertThat(job.bytesCheckpointedInFlight())
                        .as("the checkpoint must have overtaken rows")
                        .isPositive();
            }
            return state;
        } finally {
            Controls.congested = false;
        }
    }

    /** Reads to the end, and checks all results since the first run. */
    void finish(int parallelism, String settings) throws Exception {
        try (Job job = start(parallelism, settings)) {
            Controls.released = Entry.ALL.size();
            job.awaitEnd();
        }
        verify();
    }

    /** Stops with a drain, which must give the results of the input so far. */
    void drain(int rows, int parallelism, String settings) throws Exception {
        try (Job job = start(parallelism, settings)) {
            release(job, rows);
            job.stop(folder, true, SavepointFormatType.CANONICAL);
        }
        verify();
    }

    private void verify() {
        for (Pipeline pipeline : pipelines) {
            Map<String, String> expected = pipeline.oracle().apply(Entry.ALL.subList(0, Controls.released));
            Map<String, String> extra = new TreeMap<>(Controls.transcript);
            extra.keySet().removeIf(key -> !key.startsWith(pipeline.name() + " "));
            Map<String, String> missing = new TreeMap<>(expected);
            missing.entrySet().removeAll(extra.entrySet());
            extra.entrySet().removeAll(expected.entrySet());
            assertThat(expected).as(pipeline.name()).hasSizeGreaterThan(5);
            assertThat(List.of(missing, extra))
                    .as("%s: missing, and unexpected", pipeline.name())
                    .allMatch(Map::isEmpty);
        }
    }

    private static void release(Job job, int rows) throws Exception {
        Controls.released += rows;
        job.await("the inputs", Controls::allSent);
    }

    /**
     * The settings are a backend, then perhaps {@code unaligned}, {@code heap-timers}, {@code explicit-uids}, {@code
     * starved}.
     */
    @SuppressWarnings("unchecked")
    private Job start(int parallelism, String settings) throws Exception {
        Configuration config = LocalFlink.restarting();
        config.addAll(Configuration.fromMap(Map.of(
                "state.backend.type", settings.split(" ")[0],
                "state.backend.rocksdb.timer-service.factory", settings.contains("heap-timers") ? "HEAP" : "ROCKSDB",
                "execution.checkpointing.unaligned.enabled", String.valueOf(settings.contains("unaligned")),
                "execution.checkpointing.interval", "1h",
                "execution.checkpointing.incremental", "true",
                "execution.checkpointing.dir", folder.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION",
                "execution.checkpointing.data-inline-threshold", "1mb",
                "pipeline.max-parallelism", "8",
                "braid.cache.page-size", "256b")));
        config.set(PipelineOptions.AUTO_GENERATE_UIDS, !settings.contains("explicit-uids"));
        if (settings.contains("starved")) {
            // Some tens of kilobytes for all of a slot's operators, which thus keep taking them from each other.
            config.set(BraidOptions.HEAP_FRACTION, 0.0002).set(BraidOptions.DISK_SIZE, MemorySize.ofMebiBytes(2));
        }
        StreamExecutionEnvironment env = LocalFlink.environment(parallelism, config);
        List<DataStream<Entry>> inputs = IntStream.range(0, 4)
                .<DataStream<Entry>>mapToObj(input -> new Feed(input)
                        .addTo(env, TypeInformation.of(Entry.class))
                        .uid("input-" + input))
                .toList();
        DataStream<Transcript.Line> lines = pipelines.stream()
                .map(pipeline -> pipeline.build().apply(new Pipeline.Inputs(pipeline.name(), inputs)))
                .reduce((some, more) -> some.union(more))
                .orElseThrow();
        OrderedShuffles.toOneSubtask(lines)
                .transform("transcript", Types.VOID, new Transcript())
                .uid("transcript")
                .setParallelism(1);
        Job job = state == null ? Job.start(env) : Job.resume(env, state);
        job.awaitRunning();
        return job;
    }
}

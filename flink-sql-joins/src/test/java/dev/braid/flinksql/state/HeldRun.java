package dev.braid.flinksql.state;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.util.IteratorSourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.NumberSequenceIterator;

/** One run of a job in this JVM: its sources stop at a position, and its sinks add their changes up. */
record HeldRun(UUID id, int position) implements Serializable {
    private static final Map<UUID, Progress> RUNS = new ConcurrentHashMap<>();

    private record Progress(Set<UUID> reading, Map<String, Long> results) {}

    /** At {@link SeededTable#CHANGES} the sources end. */
    static HeldRun until(int position) {
        return new HeldRun(UUID.randomUUID(), position);
    }

    /** The positions of a table's changes. */
    DataStreamSource<Long> positions(StreamExecutionEnvironment env, String name) {
        UUID source = UUID.randomUUID();
        progress().reading().add(source);
        return env.fromSource(new HeldPositions(this, source), WatermarkStrategy.noWatermarks(), name)
                .setParallelism(1);
    }

    boolean isHeld() {
        return progress().reading().isEmpty();
    }

    /** How many copies of each row the run has added, or taken away. */
    Map<String, Long> results() {
        return new TreeMap<>(progress().results());
    }

    static void add(Map<String, Long> results, String row, long copies) {
        results.merge(row, copies, (before, more) -> before + more == 0 ? null : before + more);
    }

    <T> Sink<T> sink(Part<T, RowKind> kind, Part<T, String> text) {
        return new NetSink<>(this, kind, text);
    }

    private Progress progress() {
        return RUNS.computeIfAbsent(
                id, absent -> new Progress(ConcurrentHashMap.newKeySet(), new ConcurrentHashMap<>()));
    }

    /** Reads a part of a result. */
    interface Part<T, P> extends Function<T, P>, Serializable {}

    private record NetSink<T>(HeldRun run, Part<T, RowKind> kind, Part<T, String> text) implements Sink<T> {
        @Override
        public SinkWriter<T> createWriter(WriterInitContext context) {
            return new SinkWriter<>() {
                @Override
                public void write(T row, Context unused) {
                    boolean adds = kind.apply(row) == RowKind.INSERT || kind.apply(row) == RowKind.UPDATE_AFTER;
                    add(run.progress().results(), text.apply(row), adds ? 1 : -1);
                }

                @Override
                public void flush(boolean endOfInput) {}

                @Override
                public void close() {}
            };
        }
    }

    private static final class HeldPositions extends NumberSequenceSource {
        private static final long serialVersionUID = 1L;

        private final HeldRun run;
        private final UUID source;

        HeldPositions(HeldRun run, UUID source) {
            super(0, SeededTable.CHANGES - 1);
            this.run = run;
            this.source = source;
        }

        @Override
        public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext readers) {
            return new IteratorSourceReader<Long, NumberSequenceIterator, NumberSequenceSplit>(readers) {
                private boolean isHeld;

                @Override
                protected Long convert(Long position) {
                    isHeld = position + 1 == run.position() && run.position() < SeededTable.CHANGES;
                    return position;
                }

                @Override
                public InputStatus pollNext(ReaderOutput<Long> output) {
                    InputStatus status = isHeld ? InputStatus.NOTHING_AVAILABLE : super.pollNext(output);
                    if (isHeld) {
                        run.progress().reading().remove(source);
                    }
                    return status;
                }

                @Override
                public CompletableFuture<Void> isAvailable() {
                    return isHeld ? new CompletableFuture<>() : super.isAvailable();
                }
            };
        }
    }
}

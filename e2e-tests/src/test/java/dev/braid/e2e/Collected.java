package dev.braid.e2e;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** What a stream has delivered so far to one subtask in this process. After a restart, rows may come again. */
public final class Collected<T> {
    private static final Map<UUID, Collected<?>> ALL = new ConcurrentHashMap<>();

    /** A row, its time, and the last watermark before it. {@link Long#MIN_VALUE} stands for none. */
    public record Arrival<T>(T row, long time, long watermark) {}

    private final List<Arrival<T>> arrivals = new ArrayList<>();
    private volatile long watermark = Long.MIN_VALUE;

    private Collected() {}

    public static <T> Collected<T> from(DataStream<T> stream) {
        UUID id = UUID.randomUUID();
        Collected<T> collected = new Collected<>();
        ALL.put(id, collected);
        stream.sinkTo(new Tap<>(id)).setParallelism(1);
        return collected;
    }

    public synchronized List<Arrival<T>> arrivals() {
        return List.copyOf(arrivals);
    }

    public List<T> rows() {
        return arrivals().stream().map(Arrival::row).toList();
    }

    public long watermark() {
        return watermark;
    }

    private synchronized void add(T row, long time) {
        arrivals.add(new Arrival<>(row, time, watermark));
    }

    private record Tap<T>(UUID id) implements Sink<T> {
        @Override
        public SinkWriter<T> createWriter(WriterInitContext context) {
            @SuppressWarnings("unchecked")
            Collected<T> target = (Collected<T>) Objects.requireNonNull(ALL.get(id));
            return new SinkWriter<>() {
                @Override
                public void write(T row, Context at) {
                    target.add(row, Objects.requireNonNullElse(at.timestamp(), Long.MIN_VALUE));
                }

                @Override
                public void writeWatermark(Watermark watermark) {
                    target.watermark = watermark.getTimestamp();
                }

                @Override
                public void flush(boolean endOfInput) {}

                @Override
                public void close() {}
            };
        }
    }
}

package dev.braid.cli.run;

import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Standard output, written by an embedded Flink's own threads, so that a slow reader slows the job. */
final class PrintedDestination implements Destination {
    /** A sink is serialized even within one process, so it finds its console here. */
    private static final Map<UUID, Console> CONSOLES = new ConcurrentHashMap<>();

    private static final int BUFFER_CHARACTERS = 32 * 1024;
    private static final long FLUSH_MILLIS = 100;

    private final UUID id = UUID.randomUUID();
    private final Console console;

    PrintedDestination(Console console) {
        this.console = console;
    }

    @Override
    public void check(Flink flink, Start start) {
        if (start == Start.RESUMED) {
            console.say("warning: results printed after that checkpoint will be printed again; --out avoids that");
        }
    }

    @Override
    public void attach(DataStream<Result> results) {
        CONSOLES.put(id, console);
        Result.lines(results).sinkTo(new Printer(id)).uid("out").name("out").setParallelism(results.getParallelism());
    }

    @Override
    public void finish() {
        CONSOLES.remove(id);
    }

    private record Printer(UUID id) implements Sink<String> {
        @Override
        public SinkWriter<String> createWriter(WriterInitContext context) {
            return new Writer(Objects.requireNonNull(CONSOLES.get(id)), context);
        }
    }

    private static final class Writer implements SinkWriter<String> {
        private final Console console;
        private final WriterInitContext context;
        private final StringBuilder lines = new StringBuilder();
        private boolean flushIsDue;

        Writer(Console console, WriterInitContext context) {
            this.console = console;
            this.context = context;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws.
        public void write(String line, Context element) {
            lines.append(line).append('\n');
            if (lines.length() >= BUFFER_CHARACTERS) {
                flush(false);
            } else if (!flushIsDue) {
                flushIsDue = true;
                context.getProcessingTimeService().registerTimer(System.currentTimeMillis() + FLUSH_MILLIS, time -> {
                    flushIsDue = false;
                    flush(false);
                });
            }
        }

        @Override
        public void flush(boolean endOfInput) {
            console.print(lines.toString());
            lines.setLength(0);
        }

        @Override
        public void close() {}
    }
}

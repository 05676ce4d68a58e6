package dev.braid.benchmarks.pull;

import dev.braid.benchmarks.job.LoopbackOnly;
import dev.braid.ttl.RocksDbSetup;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.flink.util.FileUtils;

/** Each client asks for a uniformly random key as soon as it has its last answer. */
public final class PullQueries {
    private static final int CHANGES_IN_A_STEP = 1_000;
    private static final int CHANGES_A_SECOND = 10_000;
    private static final String PADDING = "x".repeat(100);

    public record Account(String id, long version, String payload) {
        static Account of(long key, long version) {
            return new Account("a-" + key, version, key + PADDING);
        }
    }

    private PullQueries() {}

    public static void main(String[] args) throws Exception {
        long rows = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000;
        Duration window = Duration.ofSeconds(args.length > 1 ? Long.parseLong(args[1]) : 4);
        Path checkpoints = Files.createTempDirectory("braid-pull-");
        try (ViewServer server = ViewServer.builder().port(0).start()) {
            long start = System.nanoTime();
            JobClient job = feed(server, rows, checkpoints);
            try (Connection connection = new Connection(server.uri())) {
                while (!connection.ask(query(rows - 1)).contains(PADDING)) {
                    if (job.getJobExecutionResult().isDone()) {
                        job.getJobExecutionResult().get();
                    }
                    Thread.sleep(100);
                }
                System.out.printf(
                        Locale.ROOT, "%,d rows, loaded in %.0f s%n%n", rows, (System.nanoTime() - start) / 1e9);
                latencies(server.uri(), rows, 4, window.multipliedBy(2));
                System.out.println("| View | Clients | Queries a second | Median, ms | 99th percentile, ms |");
                System.out.println("|---|---|---|---|---|");
                report("changing", server.uri(), rows, 8, window);
            } finally {
                job.cancel().get();
            }
            job.getJobExecutionResult().handle((result, cancelled) -> true).get();
            report("at rest", server.uri(), rows, 1, window);
            report("at rest", server.uri(), rows, 8, window);
        } finally {
            FileUtils.deleteDirectoryQuietly(checkpoints.toFile());
        }
    }

    /** Inserts every row as fast as it can, and then updates one after another at a steady rate. */
    private static JobClient feed(ViewServer server, long rows, Path checkpoints) throws Exception {
        Map<String, String> settings = Map.of(
                "execution.checkpointing.interval",
                "1s",
                "execution.checkpointing.dir",
                checkpoints.toUri().toString(),
                "taskmanager.memory.managed.size",
                "512m",
                "restart-strategy.type",
                "none");
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                1, LoopbackOnly.with(Configuration.fromMap(settings)));
        RocksDbSetup.apply(env);
        WatermarkStrategy<Long> steps = WatermarkStrategy.forGenerator(context -> new Steps());
        DataStream<Weighted<Account>> changes = env.fromSequence(0, Long.MAX_VALUE - 1)
                .assignTimestampsAndWatermarks(
                        steps.withTimestampAssigner((number, none) -> 1 + number / CHANGES_IN_A_STEP))
                .flatMap(
                        (Long number, Collector<Weighted<Account>> out) -> {
                            long version = number / rows;
                            if (version > 0) {
                                out.collect(Weighted.of(Account.of(number % rows, version - 1), -1));
                                if (number % (CHANGES_A_SECOND / 100) == 0) {
                                    Thread.sleep(10);
                                }
                            }
                            out.collect(Weighted.of(Account.of(number % rows, version), 1));
                        },
                        Weighted.type(TypeInformation.of(Account.class)));
        server.serve(Served.view(
                "accounts", ZStream.of(changes), Columns.ofRecord(Account.class).key("id")));
        return env.executeAsync("pull-queries");
    }

    private static final class Steps implements WatermarkGenerator<Long> {
        @Override
        public void onEvent(Long number, long step, WatermarkOutput output) {
            if ((number + 1) % CHANGES_IN_A_STEP == 0) {
                output.emitWatermark(new Watermark(step));
            }
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }

    private static String query(long key) {
        return "SELECT * FROM accounts WHERE id = 'a-" + key + "';";
    }

    private static void report(String view, URI server, long rows, int clients, Duration window) throws Exception {
        long[] nanos = latencies(server, rows, clients, window);
        System.out.printf(
                Locale.ROOT,
                "| %s | %d | %,.0f | %.2f | %.2f |%n",
                view,
                clients,
                nanos.length * 1e9 / window.toNanos(),
                nanos[nanos.length / 2] / 1e6,
                nanos[(int) (nanos.length * 0.99)] / 1e6);
    }

    /** In rising order. */
    private static long[] latencies(URI server, long rows, int clients, Duration window) throws Exception {
        long end = System.nanoTime() + window.toNanos();
        Callable<long[]> client = () -> {
            SplittableRandom random = new SplittableRandom();
            LongStream.Builder nanos = LongStream.builder();
            try (Connection connection = new Connection(server)) {
                for (long asked = System.nanoTime(); asked - end < 0; asked = System.nanoTime()) {
                    long key = random.nextLong(rows);
                    String answer = connection.ask(query(key));
                    nanos.add(System.nanoTime() - asked);
                    if (!answer.endsWith(",\"" + key + PADDING + "\"]\n")) {
                        throw new IllegalStateException("key " + key + " was answered with " + answer);
                    }
                }
            }
            return nanos.build().toArray();
        };
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            LongStream all = LongStream.empty();
            for (Future<long[]> done : threads.invokeAll(Collections.nCopies(clients, client))) {
                all = LongStream.concat(all, LongStream.of(done.get()));
            }
            return all.sorted().toArray();
        } finally {
            threads.shutdownNow();
        }
    }
}

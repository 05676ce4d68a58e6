package dev.braid.e2e.versions;

import dev.braid.e2e.Await;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Loopback;
import dev.braid.join.CoProcessJoin;
import dev.braid.join.IntervalJoin;
import dev.braid.join.LookupJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.EventTimeTtl;
import dev.braid.ttl.Retention;
import dev.braid.ttl.RocksDbSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Runs on whichever Flink is on its class path. Each run takes up the savepoint of the run before, reads one more file,
 * and stops with a savepoint. Every result needs state that an earlier run has left.
 */
public final class SmokeJob {
    public record Line(String kind, String key, String value, long time) {}

    private SmokeJob() {}

    /** Takes the folder for inputs, savepoints and results, and the number of the first of two runs. */
    public static void main(String[] args) throws Exception {
        int first = Integer.parseInt(args[1]);
        run(Path.of(args[0]), first);
        run(Path.of(args[0]), first + 1);
        System.out.println("Ran on Flink " + EnvironmentInformation.getVersion());
    }

    /** Run n pays an order of run n - 1, and names the customer who orders in run n + 1. */
    private static List<String> input(int n) {
        long time = 1000L * n;
        return List.of(
                "payment,c" + (n - 1) + ",p" + n + "," + (time + 100),
                "order,c" + n + ",o" + n + "," + (time + 600),
                "order,nobody" + n + ",u" + n + "," + (time + 600),
                "customer,c" + (n + 1) + ",name" + n + "," + (time + 700),
                "end,-,-," + (time + 900));
    }

    private static void run(Path folder, int n) throws Exception {
        Path inputs = Files.createDirectories(folder.resolve("inputs"));
        Files.write(inputs.resolve(n + ".csv"), input(n));
        Path savepoint = folder.resolve("savepoint.txt");
        Map<String, String> settings = new HashMap<>();
        Stream.of("jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host", "rest.bind-address")
                .forEach(key -> settings.put(key, Loopback.HOST));
        settings.put("parallelism.default", String.valueOf(1 + n % 2));
        settings.put("pipeline.generic-types", "false");
        settings.put("restart-strategy.type", "none");
        settings.put(
                "execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri().toString());
        if (n > 0) {
            settings.put("execution.state-recovery.path", Files.readString(savepoint));
        }
        var env = StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(settings));
        RocksDbSetup.apply(env);
        Collected<String> results = Collected.from(results(lines(env, inputs)));

        JobClient job = env.executeAsync();
        var outcome = job.getJobExecutionResult();
        Await.until("the end of the file", () -> outcome.isDone() || results.watermark() >= 1000L * n - 100);
        if (!outcome.isDone()) {
            String savepoints = folder.resolve("savepoints").toUri().toString();
            Files.writeString(
                    savepoint,
                    job.stopWithSavepoint(false, savepoints, SavepointFormatType.CANONICAL)
                            .get());
        }
        outcome.get();
        Files.write(folder.resolve("results-" + n + ".txt"), results.rows());
    }

    private static DataStream<Line> lines(StreamExecutionEnvironment env, Path inputs) {
        var files = FileSource.forRecordStreamFormat(
                        new TextLineInputFormat(), new org.apache.flink.core.fs.Path(inputs.toUri()))
                .monitorContinuously(Duration.ofMillis(100))
                .build();
        return env.fromSource(files, WatermarkStrategy.noWatermarks(), "files")
                .uid("files")
                .setParallelism(1)
                .map(text -> {
                    String[] cells = text.split(",", -1);
                    return new Line(cells[0], cells[1], cells[2], Long.parseLong(cells[3]));
                })
                .setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Line>forGenerator(context -> new AtEnds())
                        .withTimestampAssigner((line, none) -> line.time()));
    }

    private static DataStream<String> results(DataStream<Line> lines) {
        DataStream<Line> orders = only("order", lines);
        var customers = ChangelogTable.fromUpserts(only("customer", lines), Line::key)
                .keepForever()
                .uid("customers");
        var orderTable =
                ChangelogTable.fromUpserts(orders, Line::value).keepForever().uid("orders");
        return IntervalJoin.of(orders, only("payment", lines))
                .on(Line::key, Line::key)
                .between(Duration.ZERO, Duration.ofMillis(999))
                .uid("interval")
                .left((order, payment) -> pair("interval", order, payment))
                .output()
                .union(TemporalJoin.of(orders, customers)
                        .on(Line::key)
                        .uid("temporal")
                        .inner((order, customer) -> pair("temporal", order, customer))
                        .output())
                .union(LookupJoin.of(orders, customers)
                        .on(Line::key)
                        .uid("lookup")
                        .inner((order, customer) -> pair("lookup", order, customer))
                        .output())
                .union(TableJoin.of(orderTable, customers)
                        .onForeignKey(Line::key)
                        .inner((order, customer) -> pair("foreign-key", order, customer))
                        .uid("foreign-key")
                        .changes()
                        .map(change -> change.value(), Types.STRING))
                .union(customers
                        .groupBy(Line::kind)
                        .count()
                        .uid("count")
                        .changes()
                        .map(change -> "count " + change.value(), Types.STRING))
                .union(CoProcessJoin.of(orders, only("payment", lines))
                        .on(Line::key, Line::key)
                        .uid("own")
                        .process(new Own())
                        .output())
                .union(EventTimeTtl.process(only("payment", lines).keyBy(Line::key), new Expiring())
                        .uid("expiring"));
    }

    private static DataStream<Line> only(String kind, DataStream<Line> lines) {
        return lines.filter(line -> line.kind().equals(kind)).setParallelism(1);
    }

    private static String pair(String join, Line left, @Nullable Line right) {
        return join + " " + left.value() + "+" + (right == null ? "-" : right.value());
    }

    private static final class AtEnds implements WatermarkGenerator<Line> {
        @Override
        public void onEvent(Line line, long time, WatermarkOutput out) {
            if (line.kind().equals("end")) {
                out.emitWatermark(new Watermark(time));
            }
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput out) {}
    }

    /** Keeps an order, and answers its payment from a timer. */
    private static final class Own extends KeyedCoProcessFunction<String, Line, Line, String> {
        private static final long serialVersionUID = 1L;
        private transient ValueState<String> pair;

        @Override
        public void open(OpenContext context) {
            pair = getRuntimeContext().getState(new ValueStateDescriptor<>("pair", Types.STRING));
        }

        @Override
        public void processElement1(Line order, Context context, Collector<String> out) throws Exception {
            pair.update(order.value());
        }

        @Override
        public void processElement2(Line payment, Context context, Collector<String> out) throws Exception {
            if (pair.value() != null) {
                pair.update(pair.value() + "+" + payment.value());
                context.timerService().registerEventTimeTimer(payment.time());
            }
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            out.collect("own " + pair.value());
        }
    }

    private static final class Expiring extends KeyedProcessFunction<String, Line, String> {
        private static final long serialVersionUID = 1L;

        private transient ValueState<String> last;

        @Override
        public void open(OpenContext context) {
            Retention second = Retention.eventTime(Duration.ofSeconds(1));
            last = EventTimeTtl.of(this)
                    .value("last", Types.STRING, second, (value, expiry) -> expiry.collect("expired " + value));
        }

        @Override
        public void processElement(Line line, Context context, Collector<String> out) throws Exception {
            last.update(line.value());
        }
    }
}

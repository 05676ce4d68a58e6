package dev.braid.benchmarks.kafka;

import dev.braid.benchmarks.Task;
import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.LoopbackOnly;
import dev.braid.benchmarks.job.Pair;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.join.IntervalJoin;
import dev.braid.ttl.RocksDbSetup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Braid's interval join, with aligned Kafka inputs and an incremental checkpoint every ten seconds. */
record OnBraid(String address, Timer.Span span) implements Task<Timer.Timed> {
    @Override
    public Timer.Timed run(Path directory) throws Exception {
        Map<String, String> settings = Map.of(
                "taskmanager.memory.managed.size", "512m",
                "execution.checkpointing.interval", "10s",
                "execution.checkpointing.dir",
                        directory.resolve("checkpoints").toUri().toString());
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                1, LoopbackOnly.with(Configuration.fromMap(settings)));
        RocksDbSetup.apply(env);
        Timer.Span timed = span;
        IntervalJoin.of(read(env, KafkaPeers.ORDERS), read(env, KafkaPeers.PAYMENTS))
                .on(event -> event.joinKey, event -> event.joinKey)
                .between(Duration.ZERO, KafkaPeers.WINDOW)
                .failOnLate()
                .uid("join")
                .inner(Pair::of)
                .output()
                .<Void>flatMap((pair, none) -> Timer.add(pair, timed), Types.VOID)
                .sinkTo(new DiscardingSink<>());
        env.executeAsync();
        return Timer.await();
    }

    private DataStream<FeedRow> read(StreamExecutionEnvironment env, String topic) {
        RecordDecoder<FeedRow> decoder =
                (record, out) -> out.emit(KafkaPeers.decode(record.value()), record.timestamp());
        return KafkaInput.decoded(KafkaCluster.at(address), List.of(topic), decoder, Types.POJO(FeedRow.class))
                .disorder(KafkaPeers.DISORDER)
                .alignWith("orders", KafkaPeers.WINDOW)
                .uid(topic)
                .read(env)
                .rows();
    }
}

package dev.braid.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.benchmarks.Fork;
import dev.braid.benchmarks.Task;
import dev.braid.benchmarks.feed.Feed;
import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.feed.OrdersFeed;
import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Pair;
import dev.braid.broker.LocalBroker;
import dev.braid.connect.kafka.KafkaCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;

/** Fills a broker with orders and payments, and has each engine join them in a JVM of its own, in turn. */
public final class KafkaPeers {
    static final Duration WINDOW = Duration.ofMinutes(1);
    static final Duration DISORDER = Duration.ofSeconds(2);
    static final String ORDERS = "orders";
    static final String PAYMENTS = "payments";

    private static final Duration LENGTH = Duration.ofMinutes(6);

    /** State has filled and the JIT has settled by this time, where the timing starts. */
    private static final Duration UNTIMED = Duration.ofMinutes(3);

    private KafkaPeers() {}

    /** The arguments are the jar of the RocksDB that Kafka Streams ships, and the number of runs. */
    public static void main(String[] args) throws Exception {
        Path scratch = Fork.scratch();
        String address = "127.0.0.1:" + freePort();
        Runnable stop =
                LocalBroker.start(LocalBroker.format(scratch.resolve("kafka"), address, "127.0.0.1:" + freePort()));
        try {
            Input input = fill(address);
            System.out.println("| Engine | Run | Process, us/row | Rows/s |\n|---|---|---|---|");
            for (int run = 1; run <= Integer.parseInt(args[1]); run++) {
                for (Task<Timer.Timed> task :
                        List.of(new OnBraid(address, input.span), new OnKafkaStreams(address, input.span, args[0]))) {
                    Timer.Timed timed = Fork.run(task, Timer.Timed.class, Files.createTempDirectory(scratch, "run"));
                    if (!timed.checksum().equals(input.checksum)) {
                        throw new IllegalStateException(task + " gave " + timed.checksum() + ", not " + input.checksum);
                    }
                    System.out.printf(
                            Locale.ROOT,
                            "| %s | %d | %.1f | %,.0f |%n",
                            task instanceof OnBraid ? "Braid" : "Kafka Streams",
                            run,
                            timed.usage().process() / 1e3 / input.timedRows,
                            input.timedRows * 1e9 / timed.usage().wall());
                }
            }
        } finally {
            stop.run();
        }
    }

    private record Input(Timer.Span span, long timedRows, Checksum checksum) {}

    @SuppressWarnings("FutureReturnValueIgnored") // A lost record would change the engines' checksums.
    private static Input fill(String address) throws Exception {
        Map<String, Object> client = Map.of("bootstrap.servers", address, "batch.size", 1 << 18, "linger.ms", 20);
        Feed feed = new OrdersFeed(WINDOW);
        Map<Long, FeedRow> waiting = new HashMap<>();
        Checksum checksum = Checksum.EMPTY;
        long untimedResults = 0;
        long timedRows = 0;
        try (Admin admin = Admin.create(client);
                var producer = new KafkaProducer<>(client, new LongSerializer(), new ByteArraySerializer())) {
            admin.createTopics(List.of(new NewTopic(ORDERS, 1, (short) 1), new NewTopic(PAYMENTS, 1, (short) 1)))
                    .all()
                    .get();
            KafkaCluster.at(address).endOffsets(List.of(ORDERS, PAYMENTS));
            while (feed.elapsed() < LENGTH.toMillis()) {
                FeedRow event = feed.next();
                producer.send(new ProducerRecord<>(
                        event.isLeft ? ORDERS : PAYMENTS, 0, event.millis, event.joinKey, encode(event)));
                FeedRow partner = waiting.remove(event.joinKey);
                if (partner == null) {
                    waiting.put(event.joinKey, event);
                } else {
                    checksum = checksum.plus(event.isLeft ? Pair.of(event, partner) : Pair.of(partner, event), 1);
                }
                if (feed.elapsed() < UNTIMED.toMillis()) {
                    untimedResults = checksum.rows();
                } else {
                    timedRows++;
                }
            }
        }
        return new Input(new Timer.Span(untimedResults, checksum.rows()), timedRows, checksum);
    }

    private static byte[] encode(FeedRow event) {
        byte[] payload = event.payload.getBytes(UTF_8);
        return ByteBuffer.allocate(3 * Long.BYTES + payload.length)
                .putLong(event.id)
                .putLong(event.joinKey)
                .putLong(event.millis)
                .put(payload)
                .array();
    }

    static FeedRow decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        FeedRow event = new FeedRow();
        event.id = in.getLong();
        event.joinKey = in.getLong();
        event.millis = in.getLong();
        event.payload = new String(bytes, in.position(), in.remaining(), UTF_8);
        return event;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}

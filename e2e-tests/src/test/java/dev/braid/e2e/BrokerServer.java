package dev.braid.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** The server behind a {@link Broker}: its ports, data and settings, in this process or in one of its own. */
final class BrokerServer implements AutoCloseable {
    static final String PLAIN_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    final String address = Loopback.HOST + ":" + Loopback.freePort();
    final String securedAddress = Loopback.HOST + ":" + Loopback.freePort();
    private final String controller = Loopback.HOST + ":" + Loopback.freePort();
    private final Path folder = Files.createTempDirectory("braid-broker");
    private final String data = folder.resolve("data").toString();
    private final @Nullable Programs apart;
    private @Nullable Runnable stopper;

    BrokerServer(@Nullable Programs apart) throws Exception {
        this.apart = apart;
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .addDirectory(data)
                .setMetadataLogDirectory(data)
                .setControllerListenerName("CONTROLLER")
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .run();
    }

    synchronized void start() {
        if (stopper == null) {
            stopper = apart == null ? startHere() : startApart(apart);
        }
    }

    synchronized void stop() {
        if (stopper != null) {
            stopper.run();
            stopper = null;
        }
    }

    @Override
    public void close() {
        stop();
        FileUtils.deleteDirectoryQuietly(folder.toFile());
    }

    private Runnable startHere() {
        KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(settings(), false), Time.SYSTEM);
        server.startup();
        return () -> {
            server.shutdown();
            server.awaitShutdown();
        };
    }

    private Runnable startApart(Programs programs) {
        Path file = folder.resolve("server.properties");
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                settings().store(out, null);
            }
            var kafka = Programs.java(System.getProperty("java.class.path"), "kafka.Kafka", List.of(file.toString()));
            return programs.start("broker", kafka)::kill;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Properties settings() {
        String listeners = "PLAINTEXT://" + address + ",SECURED://" + securedAddress;
        Properties settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("log.dirs", data);
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("listeners", listeners + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", listeners);
        settings.put(
                "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,SECURED:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put(
                "listener.name.secured.plain.sasl.jaas.config",
                PLAIN_LOGIN + "user_" + Broker.USER + "=\"" + Broker.PASSWORD + "\";");
        settings.put("auto.create.topics.enable", "false");
        settings.put("log.retention.ms", "-1");
        settings.put("log.index.size.max.bytes", "65536");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("num.network.threads", "1");
        settings.put("num.io.threads", "2");
        return settings;
    }
}

package dev.braid.e2e;

import dev.braid.broker.LocalBroker;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** The server behind a {@link Broker}: its ports, data and settings, in this process or in one of its own. */
final class BrokerServer implements AutoCloseable {
    static final String PLAIN_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    /** Set where the tests have an older Kafka client than the broker's. It is the jar of the broker's own. */
    private static final @Nullable String OWN_CLIENT = System.getProperty("braid.broker.client");

    private static final String CLASS_PATH =
            (OWN_CLIENT == null ? "" : OWN_CLIENT + File.pathSeparator) + System.getProperty("java.class.path");

    final String address = Loopback.HOST + ":" + Loopback.freePort();
    final String securedAddress = Loopback.HOST + ":" + Loopback.freePort();
    private final Path folder = Files.createTempDirectory("braid-broker");
    private final Properties settings;
    private final @Nullable Programs apart;
    private @Nullable Runnable stopper;

    BrokerServer(@Nullable Programs apart) throws Exception {
        this.apart = apart == null && OWN_CLIENT != null ? new Programs(folder) : apart;
        settings = format(folder.resolve("data"), address, Loopback.HOST + ":" + Loopback.freePort());
        for (String listeners : List.of("listeners", "advertised.listeners")) {
            settings.put(listeners, settings.get(listeners) + ",SECURED://" + securedAddress);
        }
        settings.merge("listener.security.protocol.map", ",SECURED:SASL_PLAINTEXT", (plain, more) -> "" + plain + more);
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put(
                "listener.name.secured.plain.sasl.jaas.config",
                PLAIN_LOGIN + "user_" + Broker.USER + "=\"" + Broker.PASSWORD + "\";");
        settings.put("auto.create.topics.enable", "false");
        settings.put("log.cleaner.backoff.ms", "200");
    }

    private static Properties format(Path data, String address, String controller) throws Exception {
        if (OWN_CLIENT == null) {
            return LocalBroker.format(data, address, controller);
        }
        List<URL> jars = new ArrayList<>();
        for (String entry : CLASS_PATH.split(File.pathSeparator)) {
            jars.add(Path.of(entry).toUri().toURL());
        }
        try (var loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            return (Properties) loader.loadClass(LocalBroker.class.getName())
                    .getMethod("format", Path.class, String.class, String.class)
                    .invoke(null, data, address, controller);
        }
    }

    synchronized void start() {
        if (stopper == null) {
            stopper = apart == null ? LocalBroker.start(settings) : startApart(apart);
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

    private Runnable startApart(Programs programs) {
        Path file = folder.resolve("server.properties");
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                settings.store(out, null);
            }
            var kafka = Programs.java(CLASS_PATH, "kafka.Kafka", List.of(file.toString()));
            return programs.start("broker", kafka)::kill;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

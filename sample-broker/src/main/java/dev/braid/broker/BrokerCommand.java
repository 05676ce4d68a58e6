package dev.braid.broker;

import dev.braid.cli.run.Failure;
import dev.braid.cli.run.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The launcher runs this in place of the rest of the command, which has no broker in its jar. */
@Command(
        name = "braid broker",
        mixinStandardHelpOptions = true,
        description =
                "Run a Kafka broker on 127.0.0.1 with the templates' sample topics, until Ctrl-C. It keeps nothing.")
public final class BrokerCommand implements Callable<Integer> {
    private static final String HOST = "127.0.0.1";

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 9092.")
    private int port = 9092;

    private BrokerCommand() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new BrokerCommand())
                .setExecutionExceptionHandler((fault, command, parsed) -> {
                    System.err.println("braid: " + Failure.sentence(fault));
                    return CommandLine.ExitCode.SOFTWARE;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        String address = HOST + ":" + free(port);
        Scratch scratch = Scratch.create();
        Path data = Files.createDirectory(scratch.path().resolve("broker"));
        Runnable stop = LocalBroker.start(LocalBroker.format(data, address, HOST + ":" + free(0)));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stop.run();
            scratch.close();
        }));
        SampleTopics.load(address)
                .forEach((topic, count) -> System.err.printf(Locale.ROOT, "  %-26s %,7d records%n", topic, count));
        System.err.println(
                "Kafka is at " + address + " until Ctrl-C. Try: ./braid template unpaid-orders --kafka " + address);
        Thread.currentThread().join();
        return 0;
    }

    private static int free(int wanted) {
        try (ServerSocket socket = new ServerSocket(wanted, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException | IllegalArgumentException e) {
            throw new Failure("port " + wanted + " is taken or not allowed; choose another with --port", e);
        }
    }
}

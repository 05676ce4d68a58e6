package dev.braid.cli.serve;

import dev.braid.cli.run.Failure;
import dev.braid.cli.run.Scratch;
import dev.braid.view.server.ViewServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of a view server, but for its port. */
public final class ServerOptions {
    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "The address to listen on. Any but loopback needs a token. Default: 127.0.0.1.")
    private String address = "127.0.0.1";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds the token that queries must present. BRAID_TOKEN may hold it instead.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            description = "Where the server keeps its rows. Default: a temporary folder.")
    private @Nullable Path store;

    @Option(names = "--max-subscribers", paramLabel = "N", description = "The most push queries at once. Default: 100.")
    private int maxSubscribers = 100;

    @Option(
            names = "--ksqldb-answers",
            description = "Answers every client as ksqlDB would, with column names in capitals.")
    private boolean ksqlDbAnswers;

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    /** The files that the server reads, by flag. */
    public Map<String, String> read() {
        return tokenFile == null ? Map.of() : Map.of("--token-file", tokenFile.toString());
    }

    /** The folders that the server writes to, by flag. */
    public Map<String, String> written() {
        return store == null ? Map.of() : Map.of("--store", store.toString());
    }

    /** The server also closes when the process is interrupted. */
    public ViewServer start(int port) throws IOException {
        try {
            ViewServer.Builder settings =
                    ViewServer.builder().address(address).port(port).maxSubscribers(maxSubscribers);
            String token = tokenFile == null ? System.getenv("BRAID_TOKEN") : read(tokenFile);
            if (token != null) {
                settings.token(token.strip());
            }
            if (ksqlDbAnswers) {
                settings.ksqlDbAnswers();
            }
            return start(settings);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(Objects.requireNonNull(command).commandLine(), e.getMessage(), e);
        }
    }

    private ViewServer start(ViewServer.Builder settings) throws IOException {
        Scratch scratch = Scratch.create();
        try {
            ViewServer server = settings.directory(
                            store == null ? scratch.path().resolve("views") : store)
                    .start();
            Runnable stop = () -> {
                server.close();
                scratch.close();
            };
            Runtime.getRuntime().addShutdownHook(new Thread(stop, "braid-view-server-stop"));
            return server;
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    private static String read(Path file) throws IOException {
        try {
            return Files.readString(file);
        } catch (NoSuchFileException e) {
            throw new Failure("the token file " + file + " does not exist", e);
        }
    }
}

package dev.braid.examples.command.serve;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.examples.command.run.Console;
import dev.braid.examples.command.run.Failure;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** A view server apart from the job. */
@Command(
        name = "serve",
        description = "Answer pull and push queries on views that a job writes to Kafka.",
        footer = {
            "",
            "Example:",
            "  braid serve kafka://127.0.0.1:9092/spend --store spend-store",
            "  curl 127.0.0.1:8088/query-stream -d '{\"sql\": \"SELECT * FROM spend WHERE customer_id = 7\"}'"
        })
public final class ServeCommand implements Callable<Integer> {
    private static final Pattern SOURCE = Pattern.compile("(?:([^=/]++)=)?kafka://([^/]+:\\d++)/([\\w.-]++)");

    private record Source(String name, String servers, String topic) {}

    private final Console console;

    @Parameters(
            arity = "1..*",
            paramLabel = "[NAME=]kafka://HOST:PORT/TOPIC",
            converter = SourceConverter.class,
            description = "A view's topic. Queries name it NAME, or else TOPIC.")
    private List<Source> sources = new ArrayList<>();

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8088. With 0, any that is free.")
    private int port = 8088;

    @Option(names = "--kafka-config", paramLabel = "FILE", description = "Properties for the Kafka clients.")
    private @Nullable Path kafkaConfig;

    @Mixin
    private final ServerOptions options = new ServerOptions();

    public ServeCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        Properties settings = new Properties();
        if (kafkaConfig != null) {
            try (Reader text = Files.newBufferedReader(kafkaConfig)) {
                settings.load(text);
            } catch (NoSuchFileException e) {
                throw new Failure("--kafka-config names " + kafkaConfig + ", which does not exist", e);
            }
        }
        try (ViewServer server = options.start(port)) {
            for (Source source : sources) {
                server.follow(
                        source.name(),
                        ViewTopic.of(KafkaCluster.at(source.servers()).with(settings), source.topic()));
            }
            console.say(
                    "Serving at %s/query-stream. %s/views tells which views are ready.", server.uri(), server.uri());
            server.awaitClose();
        } catch (IllegalArgumentException e) {
            throw new Failure(String.valueOf(e.getMessage()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return 0;
    }

    static final class SourceConverter implements ITypeConverter<Object> {
        @Override
        public Object convert(String text) {
            Matcher parts = SOURCE.matcher(text);
            if (!parts.matches()) {
                throw new TypeConversionException("'" + text + "' is not a topic such as kafka://127.0.0.1:9092/spend");
            }
            return new Source(
                    Objects.requireNonNullElse(parts.group(1), parts.group(3)), parts.group(2), parts.group(3));
        }
    }
}

package dev.braid.cli.serve;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Failure;
import dev.braid.cli.run.KafkaAddresses;
import dev.braid.cli.run.PathClashes;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    private static final Pattern NAMED = Pattern.compile("([^=/]++)=(.*)");

    private record Source(String name, String url) {}

    private final Console console;

    @Parameters(
            arity = "1..*",
            paramLabel = "[NAME=]kafka://HOST:PORT/TOPIC",
            converter = SourceConverter.class,
            description = "A view's topic. Queries name it NAME, or else TOPIC.")
    private List<Source> sources = new ArrayList<>();

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8088. With 0, any that is free.")
    private int port = 8088;

    @Mixin
    private final KafkaAddresses kafka = new KafkaAddresses();

    @Mixin
    private final ServerOptions options = new ServerOptions();

    public ServeCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        refuseClashes();
        List<Map.Entry<String, ViewTopic>> topics = sources.stream()
                .map(each -> Map.entry(
                        each.name(), ViewTopic.of(kafka.cluster(each.url()), KafkaAddresses.topic(each.url()))))
                .toList();
        try (ViewServer server = options.start(port)) {
            for (Map.Entry<String, ViewTopic> topic : topics) {
                server.follow(topic.getKey(), topic.getValue());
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

    private void refuseClashes() throws IOException {
        Map<String, String> read = new LinkedHashMap<>(options.read());
        read.putAll(kafka.read());
        try {
            PathClashes.refuse(read, options.written());
        } catch (IllegalArgumentException clash) {
            throw new Failure(String.valueOf(clash.getMessage()), clash);
        }
    }

    static final class SourceConverter implements ITypeConverter<Object> {
        @Override
        public Object convert(String text) {
            Matcher named = NAMED.matcher(text);
            String url = named.matches() ? named.group(2) : text;
            try {
                String topic = KafkaAddresses.topic(url);
                return new Source(named.matches() ? named.group(1) : topic, url);
            } catch (IllegalArgumentException malformed) {
                throw (TypeConversionException)
                        new TypeConversionException(malformed.getMessage()).initCause(malformed);
            }
        }
    }
}

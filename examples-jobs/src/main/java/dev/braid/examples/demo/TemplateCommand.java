package dev.braid.examples.demo;

import dev.braid.cli.Subcommand;
import dev.braid.cli.run.Console;
import dev.braid.cli.run.Flink;
import dev.braid.cli.run.Scratch;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.examples.CardPayments;
import dev.braid.examples.ClickThroughRate;
import dev.braid.examples.CustomJoin;
import dev.braid.examples.FirstPayments;
import dev.braid.examples.LateFlights;
import dev.braid.examples.OrderDetails;
import dev.braid.examples.PageViews;
import dev.braid.examples.PricedPayments;
import dev.braid.examples.Topics;
import dev.braid.examples.UnpaidOrders;
import dev.braid.view.server.ViewServer;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a template job on the Flink inside this process. */
@Command(
        name = "template",
        description = "Run a template job, on its bundled data or on Kafka.",
        footer = {"", "Example, after braid broker:", "  braid template unpaid-orders --kafka localhost:9092"})
public final class TemplateCommand implements Callable<Integer> {
    private static final SortedMap<String, Consumer<Topics>> JOBS = new TreeMap<>(Map.of(
            "late-flights",
            LateFlights::define,
            "click-through-rate",
            ClickThroughRate::define,
            "unpaid-orders",
            UnpaidOrders::define,
            "priced-payments",
            PricedPayments::define,
            "card-payments",
            CardPayments::define,
            "order-details",
            OrderDetails::define,
            "custom-join",
            CustomJoin::define,
            "first-payments",
            FirstPayments::define));

    private static final String SERVED = "page-views";

    private final Console console;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    private CommandSpec spec;

    @Parameters(
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    private String name = "";

    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Read and write topics there.")
    private @Nullable KafkaCluster kafka;

    @Option(names = "--bounded", description = "Read the topics to where they end now, and stop.")
    private boolean bounded;

    @Option(names = "--port", paramLabel = "PORT", description = "Where page-views answers queries. Default: 8088.")
    private int port = 8088;

    private TemplateCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws Exception {
        if (name.equals(SERVED)) {
            try (Scratch store = Scratch.create();
                    ViewServer server = ViewServer.builder()
                            .port(port)
                            .directory(store.path().resolve("views"))
                            .start()) {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    server.close();
                    store.close();
                }));
                console.say(
                        "Until Ctrl-C, try: curl %s -d '{\"sql\": \"SELECT * FROM views_by_user\"}'",
                        server.uri().resolve("/query-stream"));
                run(topics -> PageViews.define(topics, server));
                server.awaitClose();
            }
            return 0;
        }
        Consumer<Topics> job = JOBS.get(name);
        if (job == null) {
            throw new ParameterException(
                    spec.commandLine(),
                    "there is no template '" + name + "'; choose from " + String.join(", ", new Names()));
        }
        run(job);
        return 0;
    }

    private void run(Consumer<Topics> job) throws Exception {
        try (Flink flink = new Flink(console)) {
            flink.checkpointForThisRunOnly(Duration.ofSeconds(1));
            job.accept(new Topics(flink.env(), kafka, bounded));
            if (kafka != null) {
                console.say("Running %s on %s%s", name, kafka, bounded ? "" : "; Ctrl-C stops it");
            }
            flink.run(name, () -> {});
        }
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.concat(JOBS.keySet().stream(), Stream.of(SERVED)).iterator();
        }
    }

    /** How the command finds it. */
    public static final class Service implements Subcommand {
        @Override
        public Callable<Integer> create(Console console) {
            return new TemplateCommand(console);
        }
    }
}

package dev.braid.e2e.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.broker.SampleTopics;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.view.Pull;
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
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each template gives on the sample broker what it gives on its bundled files. */
class TemplatesOnKafkaTest {
    private static Broker broker;

    @BeforeAll
    static void load() throws Exception {
        broker = Broker.start();
        SampleTopics.load(broker.address());
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    static Stream<Arguments> templates() {
        return Stream.of(
                template(LateFlights::define, "flight-tallies"),
                template(ClickThroughRate::define, "click-rates"),
                template(UnpaidOrders::define, "unpaid-orders"),
                template(PricedPayments::define, "priced-payments"),
                template(CardPayments::define, "card-payments"),
                template(OrderDetails::define, "order-details"),
                template(CustomJoin::define, "receipts"),
                template(FirstPayments::define, "first-payments"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("templates")
    @Tag("long")
    void theTopicHoldsWhatIsPrinted(Consumer<Topics> template, String output) throws Exception {
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            run(template, null, 1);
        } finally {
            System.setOut(original);
        }
        run(template, KafkaCluster.at(broker.address()), 2);

        List<String> lines = printed.toString(UTF_8).lines().toList();
        assertThat(lines).isNotEmpty();
        if (lines.get(0).startsWith("{\"key\"")) {
            Map<String, String> table = new HashMap<>();
            lines.stream()
                    .map(JsonRecord::parse)
                    .forEach(change -> table.compute(change.text("key"), (key, old) -> change.text("value")));
            assertThat(broker.fold(output)).isEqualTo(table);
        } else {
            assertThat(broker.values(output)).containsExactlyInAnyOrderElementsOf(lines);
        }
    }

    @Test
    @Tag("long")
    void aTraceHeaderPassesThroughEveryJoin() throws Exception {
        try (Broker own = Broker.start()) {
            SampleTopics.load(own.address());
            run(CardPayments::define, KafkaCluster.at(own.address()), 2);

            assertThat(own.committed("card-payments")).hasSize(30).allSatisfy(record -> {
                long id = Long.parseLong(
                        JsonRecord.parse(new String(record.value(), UTF_8)).text("payment.authorization.id"));
                assertThat(record.headers().lastHeader("traceparent").value())
                        .asString(UTF_8)
                        .startsWith("00-%032x".formatted(id));
            });
        }
    }

    @Test
    void pageViewsAreServed() throws Exception {
        for (KafkaCluster kafka : Arrays.asList(null, KafkaCluster.at(broker.address()))) {
            try (ViewServer server = ViewServer.builder().port(0).start()) {
                run(topics -> PageViews.define(topics, server), kafka, 2);

                long views =
                        Files.readAllLines(Path.of("../examples-jobs/src/main/resources/samples/pageviews.jsonl"))
                                .stream()
                                .filter(line -> line.contains("u-123"))
                                .count();
                Await.until(
                        "the count",
                        () -> Pull.of(server.uri(), "SELECT views FROM views_by_user WHERE userId = 'u-123'")
                                .rows()
                                .equals(List.of("[" + views + "]")));
            }
        }
    }

    private static Arguments template(Consumer<Topics> define, String output) {
        return Arguments.of(define, output);
    }

    private static void run(Consumer<Topics> template, KafkaCluster kafka, int parallelism) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(parallelism);
        template.accept(new Topics(env, kafka, true));
        Job.run(env);
    }
}

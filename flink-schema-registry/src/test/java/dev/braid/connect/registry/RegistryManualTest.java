package dev.braid.connect.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.connect.kafka.SchemaType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The opening example of docs/schema-registry.md. */
class RegistryManualTest extends WithRegistry {
    public record Order(long id, BigDecimal total, LocalDate day) {}

    @Test
    void theExampleBuildsWithoutKryoAndAsksNobody() {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(
                Configuration.fromMap(Map.of("pipeline.generic-types", "false")));
        env.enableCheckpointing(1000);
        String brokers = "127.0.0.1:9";
        String url = registry.url();

        KafkaCluster kafka = KafkaCluster.at(brokers).schemaRegistry(url);
        RegistryFormat<Order> format = RegistryFormat.of(kafka, Order.class);

        DataStream<Order> orders = KafkaInput.events(kafka, "orders", format)
                .uid("orders")
                .read(env)
                .rows();
        KafkaOutput.events(kafka, "copies", format.writeAs(SchemaType.PROTOBUF))
                .createIfMissing()
                .uid("copies")
                .write(orders);

        assertThat(env.getStreamGraph().getJobGraph().getNumberOfVertices()).isPositive();
        assertThat(registry.requests()).isEmpty();
    }

    @Test
    void itsFormatsReadAvroAndWriteProtobufAsThePageShows() throws IOException {
        String page = Files.readString(Path.of("../docs/schema-registry.md"));
        byte[] produced = writer(SchemaType.AVRO, block(page, "json")).serialize(row("{'id': 7, 'total': 19.99}"));
        RegistryFormat<Order> format = RegistryFormat.of(kafka, Order.class);

        Order order = format.deserialize(produced);
        byte[] copy =
                format.writeAs(SchemaType.PROTOBUF).forTopic("copies", false).serialize(order);

        assertThat(page).contains("reads it as `" + order + "`");
        assertThat(registry.latest("copies-value")).contains(block(page, "proto"));
        assertThat(format.deserialize(copy)).isEqualTo(order);
    }

    private static String block(String page, String language) {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(page)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}

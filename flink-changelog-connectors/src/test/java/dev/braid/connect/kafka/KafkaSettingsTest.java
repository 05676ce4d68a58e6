package dev.braid.connect.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Mistakes that show while a job is built. No test here connects to anything. */
class KafkaSettingsTest {
    private static final KafkaCluster KAFKA = KafkaCluster.at("127.0.0.1:1");
    private static final SimpleStringSchema TEXT = new SimpleStringSchema();
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    private final KafkaInput<String> events = KafkaInput.events(KAFKA, "in", TEXT);
    private final KafkaOutput<String> output = KafkaOutput.events(KAFKA, "out", TEXT);

    @Test
    void propertiesOfAnyTypeAreKeptAndNeverShown() {
        Properties defaults = new Properties();
        defaults.put("ssl.key.password", "secret");
        Properties given = new Properties(defaults);
        given.put("max.poll.records", 5);
        given.put("interceptor.classes", List.of(String.class, "a.B"));

        KafkaCluster kafka = KAFKA.with(given);

        assertThat(kafka.properties())
                .containsEntry("ssl.key.password", "secret")
                .containsEntry("max.poll.records", "5")
                .containsEntry("interceptor.classes", "java.lang.String,a.B");
        assertThat(kafka).hasToString("Kafka at 127.0.0.1:1");
        assertThat(KAFKA.properties()).hasSize(1);
    }

    @Test
    void anInputNamesTheRemedy() {
        assertThatThrownBy(() -> KafkaCluster.at("a:9092,b")).hasMessageContaining("\"b\" is not");
        assertThatThrownBy(() -> events.read(env)).hasMessageContaining("uid(..)");
        assertThatThrownBy(events::loadAsSnapshot).hasMessageContaining("KafkaInput.table");
        assertThatThrownBy(() -> events.uid("in").read(env).rejected()).hasMessageContaining("divertUnreadable()");
        assertThatThrownBy(() -> events.quietPeriod(SECOND).idleAfter(SECOND)).hasMessageContaining("keep one");
        assertThatThrownBy(() -> events.loadFirst().alignWith("all", SECOND).read(env))
                .hasMessageContaining("leave out alignWith");
    }

    @Test
    void anOutputThatCouldNeverCommitIsRefused() {
        DataStream<String> endless = events.uid("in").read(env).rows();

        assertThatThrownBy(() -> output.write(endless)).hasMessageContaining("uid(..)");
        assertThatThrownBy(() -> output.uid("out").write(endless)).hasMessageContaining("enableCheckpointing");
        env.enableCheckpointing(Duration.ofMinutes(20).toMillis());
        assertThatThrownBy(() -> output.write(endless)).hasMessageContaining("would time out after 15m");
    }
}

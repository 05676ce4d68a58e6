package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.Loopback;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A mistake stops the job with a sentence, although the job is set to restart for ever. */
class FailuresTest {
    private final StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restarting());

    @Test
    void anUnreadableRecordIsNamed() throws Exception {
        String topic = BROKER.topic("numbers", 2);
        BROKER.send(List.of(record(topic, 1, 1L, "a", "1"), record(topic, 1, 2L, "b", "two")));
        Collected.from(KafkaInput.events(KAFKA, topic, JsonFormat.of(Long.class))
                .uid("in")
                .read(env)
                .rows());

        assertThat(failure())
                .startsWith("cannot read the record at topic " + topic + ", partition 1, offset 1"
                        + " (key \"b\", value \"two\"): it is not valid JSON")
                .contains("call divertUnreadable() and give rejected() a sink, or call dropUnreadable()");
    }

    @Test
    void anInputsTopicIsMissing() throws Exception {
        Collected.from(Topics.table("no-such-table").read(env).rows());

        assertThat(failure()).startsWith("the topic no-such-table does not exist in Kafka at " + BROKER.address());
    }

    @Test
    void anOutputsTopicIsMissing() throws Exception {
        KafkaOutput.events(KAFKA, "no-such-output", TEXT).uid("out").write(env.fromData("a"));

        assertThat(failure()).startsWith("the topic no-such-output does not exist");
    }

    @Test
    void aWrongPasswordIsNotRepeated() {
        KafkaCluster kafka = KafkaCluster.at(BROKER.securedAddress()).with(Broker.login("misremembered"));

        assertThatThrownBy(() -> kafka.endOffsets(List.of("any")))
                .isInstanceOf(InputException.class)
                .hasMessageContaining("refused the login")
                .hasMessageNotContaining("misremembered");
    }

    @Test
    void anInputsBrokerDoesNotAnswer() throws Exception {
        try (ServerSocket mute = mute()) {
            KafkaCluster kafka = at(mute).with("default.api.timeout.ms", "300").with("request.timeout.ms", "300");
            Collected.from(
                    KafkaInput.events(kafka, "any", TEXT).uid("in").read(env).rows());

            assertThat(failure()).startsWith(kafka + " did not answer within 300ms; check the address");
        }
    }

    @Test
    @Tag("long")
    @Timeout(30)
    void byDefaultAnInputGivesUpWithinHalfAMinute() throws Exception {
        try (ServerSocket mute = mute()) {
            Collected.from(
                    KafkaInput.events(at(mute), "any", TEXT).uid("in").read(env).rows());

            assertThat(failure()).contains("did not answer within 20s");
        }
    }

    @Test
    @Tag("long")
    @Timeout(30)
    void byDefaultAnOutputGivesUpWithinHalfAMinute() throws Exception {
        try (ServerSocket mute = mute()) {
            KafkaOutput.events(at(mute), "any", TEXT).uid("out").write(env.fromData("a"));

            assertThat(failure()).contains("did not answer within 20s");
        }
    }

    private static ServerSocket mute() throws Exception {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    private static KafkaCluster at(ServerSocket socket) {
        return KafkaCluster.at(Loopback.HOST + ":" + socket.getLocalPort());
    }

    private String failure() throws Exception {
        return Topics.stopOf(Job.start(env));
    }
}

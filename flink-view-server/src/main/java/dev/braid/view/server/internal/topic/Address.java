package dev.braid.view.server.internal.topic;

import dev.braid.connect.kafka.KafkaCluster;
import java.io.Serializable;
import java.util.Properties;

/** A topic, and the cluster that holds it. */
public record Address(String topic, KafkaCluster cluster) implements Serializable {
    Properties properties() {
        return cluster.properties();
    }

    @Override
    public String toString() {
        return "the topic " + topic + " in " + cluster;
    }
}

package dev.braid.connect.kafka;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.internal.AcceptedLosses;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.connect.kafka.spi.RegistryFormats;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.TopicPartition;

/**
 * Where Kafka is, and the properties that each of its consumers, producers and admin clients gets. Give it to a
 * {@link KafkaInput} or a {@link KafkaOutput}. It is immutable: each setting returns a new one.
 *
 * <pre>{@code
 * KafkaCluster kafka = KafkaCluster.at("localhost:9092").with("group.id", "enrichment");
 * }</pre>
 */
public final class KafkaCluster implements Serializable {
    private static final long serialVersionUID = 1L;

    private final TreeMap<String, String> settings;

    private KafkaCluster(Map<String, String> settings) {
        this.settings = new TreeMap<>(settings);
    }

    /**
     * Names a Kafka cluster by its brokers. Nothing is contacted yet.
     *
     * @param bootstrapServers one or more brokers as {@code host:port}, separated by commas
     * @return a cluster with no other properties
     * @throws IllegalArgumentException if an address is not of that form
     */
    public static KafkaCluster at(String bootstrapServers) {
        for (String server : bootstrapServers.split(",", -1)) {
            if (!server.strip().matches(".+:\\d{1,5}")) {
                throw new IllegalArgumentException(
                        "\"" + server + "\" is not a Kafka broker's address; write host:port,"
                                + " such as localhost:9092, with commas between several");
            }
        }
        return new KafkaCluster(Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers));
    }

    /**
     * Sets a property of Kafka's clients, of flink-connector-kafka or of a schema registry's client. It overrides
     * Braid's default, with two exceptions: {@code partition.discovery.interval.ms} is not used, and
     * {@code auto.offset.reset} applies only to a first start at committed offsets that the group lacks.
     *
     * @param name the property's name, such as {@code security.protocol}
     * @param value its value
     * @return a new cluster with this property
     */
    public KafkaCluster with(String name, String value) {
        KafkaCluster copy = new KafkaCluster(settings);
        copy.settings.put(name, value);
        return copy;
    }

    /**
     * Sets many client properties at once, such as the contents of a {@code client.properties} for SASL or TLS. They
     * override Braid's defaults and earlier settings.
     *
     * @param properties they are copied, with their defaults. A value that is a class or a collection becomes the text
     *     that Kafka expects
     * @return a new cluster with these properties
     */
    public KafkaCluster with(Properties properties) {
        KafkaCluster copy = new KafkaCluster(settings);
        properties.stringPropertyNames().forEach(name -> copy.settings.put(name, properties.getProperty(name)));
        properties.forEach((name, value) -> copy.settings.put(name.toString(), text(value)));
        return copy;
    }

    /**
     * Names the cluster's schema registry, by setting the property {@code schema.registry.url}. The registry's login
     * and TLS are properties too, under the names that Confluent's clients use. Its formats need the module
     * flink-schema-registry.
     *
     * @param urls such as {@code https://registry.example.com:8081}, with commas between several
     * @return a new cluster with this registry
     * @throws IllegalArgumentException if an address is not an HTTP or HTTPS URL
     */
    public KafkaCluster schemaRegistry(String urls) {
        KafkaCluster copy = with(RegistryFormats.URL, urls);
        RegistryFormats.addresses(copy.properties());
        return copy;
    }

    /**
     * Lets a job go on past one loss of records. A job that finds that Kafka has lost records, as to retention, stops
     * and gives the loss a name. That name covers that loss and no later one, so the call can stay in the job. By
     * default no loss is accepted.
     *
     * @param name the name in the stopped job's message, such as {@code orders:deleted-250}
     * @return a new cluster that accepts this loss too
     * @throws IllegalArgumentException if the name is blank
     */
    public KafkaCluster acceptLoss(String name) {
        return with(AcceptedLosses.property(name), "true");
    }

    /** {@return a copy of the properties, with {@code bootstrap.servers}, for a Kafka client of your own} */
    public Properties properties() {
        Properties properties = new Properties();
        properties.putAll(settings);
        return properties;
    }

    /**
     * Asks the brokers now where each partition of some topics ends.
     *
     * @param topics the topics' names
     * @return for each partition, the offset after its last record, be that record committed or not
     * @throws InputException if the login is refused, a topic is missing, or no broker answers within
     *     {@code default.api.timeout.ms}, by default 20 seconds
     */
    public Map<TopicPartition, Long> endOffsets(List<String> topics) {
        try (Brokers brokers = new Brokers(properties())) {
            return brokers.endOffsets(brokers.partitions(topics));
        } catch (Brokers.Problem problem) {
            throw problem.fatal();
        }
    }

    private static String text(Object value) {
        if (value instanceof Collection<?> values) {
            return values.stream().map(KafkaCluster::text).collect(Collectors.joining(","));
        }
        return value instanceof Class<?> type ? type.getName() : value.toString();
    }

    /** {@return the brokers' addresses alone, since the other properties may hold secrets} */
    @Override
    public String toString() {
        return "Kafka at " + settings.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
    }
}

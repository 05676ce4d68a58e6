package dev.braid.e2e.streams;

import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;

/** A Kafka Streams topology over the topics {@code left} and {@code right}, in its own test driver. */
final class StreamsRun implements AutoCloseable {
    private final TopologyTestDriver driver;

    StreamsRun(Path folder, Function<StreamsBuilder, KStream<String, String>> join) {
        Properties settings = new Properties();
        settings.put(StreamsConfig.STATE_DIR_CONFIG, folder.toString());
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        settings.put(
                StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
        StreamsBuilder builder = new StreamsBuilder();
        join.apply(builder).to("results");
        driver = new TopologyTestDriver(builder.build(), settings);
    }

    StreamsRun write(Write... script) {
        for (Write write : script) {
            driver.createInputTopic(write.isLeft() ? "left" : "right", new StringSerializer(), new StringSerializer())
                    .pipeInput(write.key(), write.value(), write.time());
        }
        return this;
    }

    /** The records that have come out since the last call. */
    List<KeyValue<String, String>> take() {
        return driver.createOutputTopic("results", new StringDeserializer(), new StringDeserializer())
                .readKeyValuesToList();
    }

    List<String> takeValues() {
        return take().stream().map(record -> record.value).toList();
    }

    @Override
    public void close() {
        driver.close();
    }
}

package dev.braid.engine.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.RowTypes;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/**
 * On Flink 2 this shows what Flink's own serializers write. It also runs on 1.20, where Braid's must write the same.
 */
public class InferredTypesTest {
    public record Item(byte count, List<String> tags) {}

    public record Basket(List<Item> items, Map<String, Item> byName, Collection<Byte> codes, List<String> none) {}

    public record Day(LocalDate date) {}

    public record Invoice(Day due, List<Day> reminders, Map<String, LocalTime> hours) {
        static Invoice of(Long order) {
            Day day = new Day(LocalDate.ofEpochDay(order));
            return new Invoice(day, List.of(day), Map.of("opens", LocalTime.NOON));
        }
    }

    @Test
    void aRowTypeNeedsNoKryoForNestedDatesEither() throws Exception {
        var env = new StreamExecutionEnvironment(new Configuration().set(PipelineOptions.GENERIC_TYPES, false));
        DataStream<Long> orders = env.fromSequence(1, 2);
        DataStream<Invoice> invoices = orders.map(Invoice::of, RowTypes.of(Invoice.class));

        TypeSerializer<Invoice> serializer =
                invoices.getType().createSerializer(env.getConfig().getSerializerConfig());

        byte[] bytes = InstantiationUtil.serializeToByteArray(serializer, Invoice.of(3L));
        assertThat(InstantiationUtil.deserializeFromByteArray(serializer, bytes))
                .isEqualTo(Invoice.of(3L));
        assertThat(RowTypes.of(Basket.class)).isEqualTo(InferredTypes.of(Basket.class));
    }

    @Test
    void listsAndMapsNeedNoKryoAndHaveTheSameBytesOnEveryVersion() throws Exception {
        var config = new SerializerConfigImpl();
        config.setGenericTypes(false);
        TypeSerializer<Basket> serializer = InferredTypes.of(Basket.class).createSerializer(config);
        Item item = new Item((byte) 7, Arrays.asList("a", null));
        Basket basket = new Basket(List.of(item), Map.of("k", item), List.of((byte) 9), null);
        var out = new DataOutputSerializer(64);

        serializer.serialize(basket, out);

        assertThat(HexFormat.of().formatHex(out.getCopyOfBuffer()))
                .isEqualTo("0200000000000100026b00020007000000000002000261010000000000010009"
                        + "000000000001000200070000000000020002610101");
        assertThat(serializer.deserialize(new DataInputDeserializer(out.getCopyOfBuffer())))
                .isEqualTo(basket);
    }
}

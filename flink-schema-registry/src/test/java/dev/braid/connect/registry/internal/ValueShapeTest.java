package dev.braid.connect.registry.internal;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class ValueShapeTest {
    public record WithRecord(KafkaRecord<String> record) {}

    public record WithHeaders(KafkaHeaders headers) {}

    @ParameterizedTest
    @ValueSource(classes = {WithRecord.class, WithHeaders.class})
    void aRecordsHeadersAreNoPartOfASchema(Class<?> type) {
        assertThatThrownBy(() -> ValueShape.of(type)).hasMessageContaining("KafkaRecordFormat.writing(..)");
    }
}

package dev.braid.connect.kafka;

import dev.braid.connect.spi.RecordBinder;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.RowSerializers;
import dev.braid.engine.types.Texts;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The Flink type of {@link KafkaRecord}s. The nested classes are public only because Flink creates them by name. */
final class KafkaRecordType<V> extends OpaqueTypeInfo<KafkaRecord<V>> {
    private static final long serialVersionUID = 1L;

    /** The name of the record's type parameter. */
    private static final String VALUE = "V";

    private final TypeInformation<V> valueType;

    KafkaRecordType(TypeInformation<V> valueType) {
        super(KafkaRecord.class, valueType);
        this.valueType = valueType;
    }

    @Override
    public Map<String, TypeInformation<?>> getGenericParameters() {
        return Map.of(VALUE, valueType);
    }

    @Override
    public TypeSerializer<KafkaRecord<V>> createSerializer(SerializerConfig config) {
        return new Serializer<>(RowSerializers.of(valueType, config), KafkaHeaders.TYPE.createSerializer(config));
    }

    @Internal
    public static final class Factory<V> extends TypeInfoFactory<KafkaRecord<V>> {
        @Override
        @SuppressWarnings("unchecked") // Flink gives the type of the parameter under its name.
        public TypeInformation<KafkaRecord<V>> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            TypeInformation<V> value = (TypeInformation<V>) parameters.get(VALUE);
            if (value == null) {
                throw new InvalidTypesException("the type of a KafkaRecord's value is not known here; state it with"
                        + " returns(KafkaRecord.type(valueType))");
            }
            // As JsonFormat types the class, so that a date among its fields is not left to Kryo.
            boolean plain =
                    value instanceof PojoTypeInfo<V> && value.getTypeClass().getTypeParameters().length == 0;
            return new KafkaRecordType<>(plain ? RecordBinder.typeOf(value.getTypeClass()) : value);
        }
    }

    /** Format 1: the topic; the partition, the offset and the timestamp as signed varints; the headers; the value. */
    private static final class Serializer<V> extends ValueSerializer<KafkaRecord<V>> {
        private static final long serialVersionUID = 1L;

        private final TypeSerializer<V> values;
        private final TypeSerializer<KafkaHeaders> headers;

        Serializer(TypeSerializer<V> values, TypeSerializer<KafkaHeaders> headers) {
            this.values = values;
            this.headers = headers;
        }

        @Override
        public boolean isImmutableType() {
            return values.isImmutableType();
        }

        @Override
        public TypeSerializer<KafkaRecord<V>> duplicate() {
            return new Serializer<>(values.duplicate(), headers.duplicate());
        }

        @Override
        public KafkaRecord<V> copy(KafkaRecord<V> from) {
            return isImmutableType() ? from : from.withValue(values.copy(from.value()));
        }

        @Override
        public void serialize(KafkaRecord<V> record, DataOutputView out) throws IOException {
            Texts.write(record.topic(), out);
            Varints.write(Varints.zigzag(record.partition()), out);
            Varints.write(Varints.zigzag(record.offset()), out);
            Varints.write(Varints.zigzag(record.timestamp()), out);
            headers.serialize(record.headers(), out);
            values.serialize(record.value(), out);
        }

        @Override
        public KafkaRecord<V> deserialize(DataInputView in) throws IOException {
            String topic = Objects.requireNonNull(Texts.read(in));
            int partition = (int) Varints.unzigzag(Varints.read(in));
            long offset = Varints.unzigzag(Varints.read(in));
            long timestamp = Varints.unzigzag(Varints.read(in));
            KafkaHeaders read = headers.deserialize(in);
            return new KafkaRecord<>(values.deserialize(in), topic, partition, offset, timestamp, read);
        }

        @Override
        protected Object identity() {
            return values;
        }

        @Override
        public TypeSerializerSnapshot<KafkaRecord<V>> snapshotConfiguration() {
            return new Snapshot<V>().of(values, headers);
        }
    }

    /** Named in stored state: never move or rename it. */
    @Internal
    public static final class Snapshot<V> extends WrapperSnapshot<KafkaRecord<V>> {
        public Snapshot() {
            super("Kafka record", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializers are the values' and the headers'.
        protected TypeSerializer<KafkaRecord<V>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<V>) nested.get(0), (TypeSerializer<KafkaHeaders>) nested.get(1));
        }
    }
}

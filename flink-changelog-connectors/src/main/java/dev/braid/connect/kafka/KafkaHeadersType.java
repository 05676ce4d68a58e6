package dev.braid.connect.kafka;

import dev.braid.connect.kafka.KafkaHeaders.Entry;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.Texts;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The Flink type of {@link KafkaHeaders}. The nested classes are public only because Flink creates them by name. */
final class KafkaHeadersType extends OpaqueTypeInfo<KafkaHeaders> {
    private static final long serialVersionUID = 1L;

    KafkaHeadersType() {
        super(KafkaHeaders.class);
    }

    @Override
    public TypeSerializer<KafkaHeaders> createSerializer(SerializerConfig config) {
        return new Serializer();
    }

    @Internal
    public static final class Factory extends TypeInfoFactory<KafkaHeaders> {
        @Override
        public TypeInformation<KafkaHeaders> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return KafkaHeaders.TYPE;
        }
    }

    /** Format 1: the count; then for each header its name, its value's length plus one or 0 for null, and its value. */
    private static final class Serializer extends ValueSerializer<KafkaHeaders> {
        private static final long serialVersionUID = 1L;

        @Override
        public KafkaHeaders createInstance() {
            return KafkaHeaders.NONE;
        }

        @Override
        public void serialize(KafkaHeaders headers, DataOutputView out) throws IOException {
            Varints.write(headers.entries().size(), out);
            for (Entry entry : headers.entries()) {
                byte[] value = entry.value();
                Texts.write(entry.name(), out);
                Varints.write(value == null ? 0 : value.length + 1L, out);
                if (value != null) {
                    out.write(value);
                }
            }
        }

        @Override
        public KafkaHeaders deserialize(DataInputView in) throws IOException {
            int count = (int) Varints.read(in);
            if (count == 0) {
                return KafkaHeaders.NONE;
            }
            List<Entry> entries = new ArrayList<>(count);
            for (int i = 0; i < count; i++) {
                String name = Objects.requireNonNull(Texts.read(in));
                int length = (int) Varints.read(in) - 1;
                byte[] value = length < 0 ? null : new byte[length];
                if (value != null) {
                    in.readFully(value);
                }
                entries.add(new Entry(name, value));
            }
            return new KafkaHeaders(entries);
        }

        @Override
        protected Object identity() {
            return "Kafka headers";
        }

        @Override
        public TypeSerializerSnapshot<KafkaHeaders> snapshotConfiguration() {
            return new Snapshot();
        }
    }

    /** Named in stored state: never move or rename it. */
    @Internal
    public static final class Snapshot extends WrapperSnapshot<KafkaHeaders> {
        public Snapshot() {
            super("Kafka headers", 1);
        }

        @Override
        protected TypeSerializer<KafkaHeaders> restore(List<TypeSerializer<?>> nested) {
            return new Serializer();
        }
    }
}

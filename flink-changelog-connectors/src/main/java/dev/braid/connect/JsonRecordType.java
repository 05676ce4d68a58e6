package dev.braid.connect;

import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The Flink type of {@link JsonRecord}. The nested classes are public only because Flink creates them by name. */
final class JsonRecordType extends TypeInformation<JsonRecord> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public Class<JsonRecord> getTypeClass() {
        return JsonRecord.class;
    }

    @Override
    public boolean isKeyType() {
        return true;
    }

    @Override
    public TypeSerializer<JsonRecord> createSerializer(SerializerConfig config) {
        return new Serializer();
    }

    /** Flink 1.20 still calls this form, which Flink 2 has removed. */
    public TypeSerializer<JsonRecord> createSerializer(ExecutionConfig config) {
        return new Serializer();
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof JsonRecordType;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonRecordType;
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return "JsonRecord";
    }

    @Internal
    public static final class Factory extends TypeInfoFactory<JsonRecord> {
        @Override
        public TypeInformation<JsonRecord> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return JsonRecord.TYPE;
        }
    }

    /** Format 1: the length of the JSON in UTF-8 as an int, or -1 for null; then those bytes. */
    private static final class Serializer extends TypeSerializerSingleton<JsonRecord> {
        private static final long serialVersionUID = 1L;

        @Override
        public boolean isImmutableType() {
            return true;
        }

        @Override
        public JsonRecord createInstance() {
            return JsonRecord.of(Map.of());
        }

        @Override
        public JsonRecord copy(JsonRecord from) {
            return from;
        }

        @Override
        public JsonRecord copy(JsonRecord from, JsonRecord reuse) {
            return from;
        }

        @Override
        public void copy(DataInputView source, DataOutputView target) throws IOException {
            int length = source.readInt();
            target.writeInt(length);
            if (length > 0) {
                target.write(source, length);
            }
        }

        @Override
        public int getLength() {
            return -1;
        }

        @Override
        public void serialize(@Nullable JsonRecord record, DataOutputView target) throws IOException {
            if (record == null) {
                target.writeInt(-1);
                return;
            }
            byte[] utf8 = record.utf8();
            target.writeInt(utf8.length);
            target.write(utf8);
        }

        @Override
        public @Nullable JsonRecord deserialize(DataInputView source) throws IOException {
            int length = source.readInt();
            if (length == -1) {
                return null;
            }
            byte[] utf8 = new byte[length];
            source.readFully(utf8);
            return new JsonRecord(utf8);
        }

        @Override
        public @Nullable JsonRecord deserialize(JsonRecord reuse, DataInputView source) throws IOException {
            return deserialize(source);
        }

        @Override
        public TypeSerializerSnapshot<JsonRecord> snapshotConfiguration() {
            return new Snapshot();
        }
    }

    /** Savepoints hold this class's name: it must never move. */
    @Internal
    public static final class Snapshot implements TypeSerializerSnapshot<JsonRecord> {
        private static final int FORMAT = 1;

        @Override
        public int getCurrentVersion() {
            return FORMAT;
        }

        @Override
        public void writeSnapshot(DataOutputView out) {}

        @Override
        public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
            if (version > FORMAT) {
                throw new IOException("this state holds JsonRecords in format " + version
                        + ", and this Braid reads up to format " + FORMAT + "; use a newer Braid");
            }
        }

        @Override
        public TypeSerializer<JsonRecord> restoreSerializer() {
            return new Serializer();
        }

        @Override
        public TypeSerializerSchemaCompatibility<JsonRecord> resolveSchemaCompatibility(
                TypeSerializerSnapshot<JsonRecord> old) {
            return old instanceof Snapshot
                    ? TypeSerializerSchemaCompatibility.compatibleAsIs()
                    : TypeSerializerSchemaCompatibility.incompatible();
        }
    }
}

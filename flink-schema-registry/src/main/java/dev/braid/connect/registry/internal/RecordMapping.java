package dev.braid.connect.registry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.registry.internal.avro.AvroCodec;
import dev.braid.connect.registry.internal.client.SchemaText;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** A user's class, a single value or a JsonRecord. Its plain values are bound as those of a JSON topic are. */
final class RecordMapping<T> implements ClassMapping<T> {
    private final Class<T> kind;
    private final SchemaType type;
    private final JsonFormat<T> json;
    private final boolean single;
    private final boolean hasGivenSchema;

    /** The user's Avro schema, into which Avro records are read first. */
    private final @Nullable AvroCodec view;

    RecordMapping(Class<T> kind, SchemaType type, @Nullable SchemaText given) {
        this.kind = kind;
        this.type = type;
        this.json = JsonFormat.of(kind);
        this.single = ColumnType.of(kind) != null || kind.isEnum() || kind == UUID.class;
        this.hasGivenSchema = given != null;
        this.view = given != null && SchemaCodec.of(given, null) instanceof AvroCodec avro ? avro : null;
    }

    @Override
    public TypeInformation<T> flinkType() {
        return json.getProducedType();
    }

    @Override
    public @Nullable SchemaText schema() {
        return hasGivenSchema || kind == JsonRecord.class
                ? null
                : ValueShape.of(kind).schema(type);
    }

    @Override
    public T read(WireReader.Framed record) {
        SchemaCodec codec = record.codec();
        Object plain = (view != null && codec instanceof AvroCodec written
                        ? view.decode(written.convert(record.body(), view))
                        : codec.decode(record.body()))
                .plain();
        if (single && plain instanceof JsonRecord row && row.fields().size() == 1) {
            plain = row.fields().values().iterator().next();
        }
        if (kind == JsonRecord.class && plain != null && !(plain instanceof JsonRecord)) {
            plain = JsonRecord.of(Map.of("value", plain));
        }
        if (plain == null) {
            throw new InputException("it is null, not a " + kind.getSimpleName());
        }
        return kind == JsonRecord.class ? kind.cast(plain) : json.deserialize(Json.write(plain));
    }

    @Override
    public byte[] write(T value, WireWriter writer) {
        return writer.write(
                value instanceof JsonRecord ? value : Json.parseValue(new String(json.serialize(value), UTF_8)));
    }
}

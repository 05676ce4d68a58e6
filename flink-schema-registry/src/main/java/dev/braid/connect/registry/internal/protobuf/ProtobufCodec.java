package dev.braid.connect.registry.internal.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import com.google.protobuf.UninitializedMessageException;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.registry.internal.FieldValues;
import dev.braid.connect.registry.internal.SchemaCodec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message, after the indexes that say which of its schema's messages it is. They are a count and a path of that
 * length, as zigzag varints. A count of zero stands for the first message.
 */
public final class ProtobufCodec implements SchemaCodec {
    private final FileDescriptor file;
    private final Descriptor written;
    private final JsonRecord connect;
    private final ProtobufWriting writing = new ProtobufWriting();

    /** It writes the message of this name, or else the first. */
    public ProtobufCodec(FileDescriptor file, @Nullable String message) {
        this.file = file;
        List<Descriptor> all = file.getMessageTypes().stream()
                .flatMap(ProtobufCodec::withNested)
                .toList();
        this.written = all.stream()
                .filter(type -> message == null || type.getFullName().equals(message))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("it has no message " + Objects.toString(message, "") + "; it has "
                                + all.stream().map(Descriptor::getFullName).toList()));
        this.connect = ProtobufSchemas.of(written);
    }

    private static Stream<Descriptor> withNested(Descriptor type) {
        return Stream.concat(Stream.of(type), type.getNestedTypes().stream().flatMap(ProtobufCodec::withNested));
    }

    @Override
    public SchemaType type() {
        return SchemaType.PROTOBUF;
    }

    @Override
    public String name() {
        return written.getFullName();
    }

    @Override
    public JsonRecord describe() {
        return connect;
    }

    /** Confluent's converter keeps none of Debezium's type names, so an int64 may be a time in any unit. */
    @Override
    public Decoded decode(ByteBuffer body) {
        Message message = parse(body, DynamicMessage::newBuilder);
        try {
            return new Decoded(null, ProtobufReading.plain(message), dropsNulls(message.getDescriptorForType()));
        } catch (DateTimeException | ArithmeticException | IllegalArgumentException e) {
            throw new InputException("it has a value that its Protobuf type cannot have: " + e.getMessage(), e);
        }
    }

    /** Debezium declares {@code ts_ms} optional, so that field shows how the converter treats all such. */
    private static boolean dropsNulls(Descriptor type) {
        FieldDescriptor optional = type.findFieldByName("ts_ms");
        return optional != null
                && !optional.hasPresence()
                && type.findFieldByName("op") != null
                && type.findFieldByName("after") != null;
    }

    /** Reads the message into the builder that is given for its type. */
    public Message parse(ByteBuffer body, Function<Descriptor, Message.Builder> builders) {
        CodedInputStream in = CodedInputStream.newInstance(body.duplicate());
        try {
            int count = in.readSInt32();
            Descriptor type = at(file.getMessageTypes(), count == 0 ? 0 : in.readSInt32());
            for (int i = 1; i < count; i++) {
                type = at(type.getNestedTypes(), in.readSInt32());
            }
            Message message = builders.apply(type).mergeFrom(in).build();
            in.checkLastTagWas(0);
            return message;
        } catch (IOException | UninitializedMessageException e) {
            throw new InputException("it does not fit its Protobuf schema: " + e.getMessage(), e);
        }
    }

    private static Descriptor at(List<Descriptor> types, int index) throws IOException {
        if (index < 0 || index >= types.size()) {
            throw new IOException("there is no message at the index " + index);
        }
        return types.get(index);
    }

    @Override
    public byte[] encode(@Nullable Object plain) {
        if (plain == null) {
            throw FieldValues.missing("");
        }
        return bytes(writing.message("", written, plain));
    }

    /** With its indexes. A map's entries are in order, so that equal keys have equal bytes. */
    public static byte[] bytes(Message message) {
        Deque<Integer> indexes = new ArrayDeque<>();
        for (Descriptor type = message.getDescriptorForType(); type != null; type = type.getContainingType()) {
            indexes.addFirst(type.getIndex());
        }
        if (indexes.size() > 1 || indexes.getFirst() != 0) {
            indexes.addFirst(indexes.size());
        }
        int size = indexes.stream()
                .mapToInt(CodedOutputStream::computeSInt32SizeNoTag)
                .sum();
        byte[] bytes = new byte[size + message.getSerializedSize()];
        CodedOutputStream out = CodedOutputStream.newInstance(bytes);
        out.useDeterministicSerialization();
        try {
            for (int index : indexes) {
                out.writeSInt32NoTag(index);
            }
            message.writeTo(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes;
    }
}

package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.StateSignature;
import dev.braid.inspect.UnreadableStateException;
import java.io.IOException;
import java.util.HexFormat;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** An operator's keys as text, and the way back. A key that cannot be decoded is its bytes in hexadecimal. */
final class KeyTexts {
    private static final byte NULL_GROUP = 0;
    private static final byte GROUP = 1;

    private final StoredSerializer decoder;

    /** Whether a key is a view's group, which starts with a byte that tells null apart, or else a hash of a row. */
    private final boolean grouped;

    /** @param only the one key that passes the test, if that is known without a scan */
    record Match(Predicate<Key> test, @Nullable Key only) {
        static Match of(Key key) {
            return new Match(key::equals, key);
        }
    }

    KeyTexts(KeyedStates states, StoredSerializer decoder) {
        this.decoder = decoder;
        StateSignature signature = states.ledger.signature();
        boolean plain = signature.operator().equals("view input")
                || (signature.operator().equals("view join")
                        && !signature.fixedSettings().contains("null keys match"));
        this.grouped = states.paged.containsKey("open-steps") && !plain;
    }

    String text(Key key) {
        byte[] bytes = key.bytes();
        if (grouped && (bytes.length == 0 || bytes[0] != GROUP)) {
            return bytes.length == 1 && bytes[0] == NULL_GROUP ? "null" : ValueTexts.hex(bytes);
        }
        int start = grouped ? 1 : 0;
        DataInputDeserializer in = new DataInputDeserializer(bytes, start, bytes.length - start);
        try {
            Object value = decoder.key(in);
            return value != null && in.available() == 0 ? ValueTexts.of(value) : ValueTexts.hex(bytes);
        } catch (UnreadableStateException e) {
            return ValueTexts.hex(bytes);
        }
    }

    /** The keys that have the same text as this value. */
    Match matching(Object value) throws IOException {
        String text = ValueTexts.of(value);
        Key spelled = text.matches("0x[0-9a-f]*") && text.length() % 2 == 0
                ? Key.of(HexFormat.of().parseHex(text.substring(2)))
                : null;
        TypeSerializer<?> serializer;
        try {
            serializer = decoder.serializer();
        } catch (UnreadableStateException e) {
            if (spelled == null) {
                throw e;
            }
            return grouped ? new Match(spelled::equals, null) : Match.of(spelled);
        }
        Match scan = new Match(key -> key.equals(spelled) || text(key).equals(text), null);
        DataOutputSerializer out = new DataOutputSerializer(32);
        if (grouped) {
            return scan;
        } else if (serializer instanceof StringSerializer strings) {
            strings.serialize(text, out);
        } else if (serializer instanceof LongSerializer) {
            out.writeLong(whole(text, Long.MIN_VALUE, Long.MAX_VALUE));
        } else if (serializer instanceof IntSerializer) {
            out.writeInt((int) whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE));
        } else {
            return scan;
        }
        return Match.of(Key.of(out.getCopyOfBuffer()));
    }

    private static long whole(String text, long least, long most) throws UnreadableStateException {
        String refusal = "the operator's keys are whole numbers from " + least + " to " + most + ", and \"" + text
                + "\" is not one";
        try {
            long number = Long.parseLong(text);
            if (number < least || number > most) {
                throw ReadFailures.refusal(refusal);
            }
            return number;
        } catch (NumberFormatException e) {
            throw new UnreadableStateException(refusal, false, e);
        }
    }
}

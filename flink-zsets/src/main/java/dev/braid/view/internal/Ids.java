package dev.braid.view.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.types.Varints;
import java.util.Arrays;

/**
 * The ids of a view's entries. Each starts with its key, after the key's length, so a key's entries are adjacent and no
 * key is a prefix of another. Ids are stored: their layout can never change.
 */
final class Ids {
    /** Starts the id of a note for a whole key group. No key's length starts like this, so it sorts after all keys. */
    static final byte[] NOTE = {-1, -1, -1, -1, -1, -1};

    private Ids() {}

    static byte[] of(Key key) {
        byte[] bytes = key.bytes();
        byte[] id = new byte[Varints.size(bytes.length) + bytes.length];
        System.arraycopy(bytes, 0, id, Varints.write(bytes.length, id, 0), bytes.length);
        return id;
    }

    /** The part of an id that {@link #of} made. */
    static byte[] keyPart(byte[] id) {
        int length = (int) Varints.read(id, 0);
        return Arrays.copyOf(id, Varints.size(length) + length);
    }

    static Key keyOf(byte[] id) {
        // A truncate waits under the empty id, and like a note belongs to no key.
        return id.length == 0 || startsWith(id, NOTE) ? Key.ofNull(0) : Key.of(keyBytes(keyPart(id)));
    }

    static byte[] keyBytes(byte[] keyPart) {
        return Arrays.copyOfRange(keyPart, keyPart.length - (int) Varints.read(keyPart, 0), keyPart.length);
    }

    static byte[] plus(byte[] head, int oneByte) {
        return plus(head, oneByte, 1);
    }

    /** Appends the low bytes of a number, the most significant first. */
    static byte[] plus(byte[] head, long number, int width) {
        byte[] id = Arrays.copyOf(head, head.length + width);
        for (int i = 0; i < width; i++) {
            id[id.length - 1 - i] = (byte) (number >>> (8 * i));
        }
        return id;
    }

    static byte[] plus(byte[] head, byte[] tail) {
        byte[] id = Arrays.copyOf(head, head.length + tail.length);
        System.arraycopy(tail, 0, id, head.length, tail.length);
        return id;
    }

    /** Appends a sequence number, greater than any in the cursor's tree, and then the length of that. */
    static byte[] numbered(byte[] prefix, Cursor<?> tree) {
        byte[] sequence = tree.nextId();
        byte[] id = Arrays.copyOf(prefix, prefix.length + sequence.length + 1);
        System.arraycopy(sequence, 0, id, prefix.length, sequence.length);
        id[id.length - 1] = (byte) sequence.length;
        return id;
    }

    /** Of an id that {@link #numbered} made. */
    static int prefixLength(byte[] id) {
        return id.length - 1 - id[id.length - 1];
    }

    /** Of an id that {@link #numbered} made. It is never zero. */
    static long sequence(byte[] id) {
        long sequence = 0;
        for (int i = prefixLength(id) + 1; i < id.length - 1; i++) {
            sequence = sequence << 8 | (id[i] & 0xFF);
        }
        return sequence;
    }

    /** The place from which a seek finds the entry with this sequence number. */
    static byte[] place(byte[] prefix, long sequence) {
        return plus(prefix, Cursor.idOf(sequence));
    }

    static byte[] from(byte[] id, int start) {
        return Arrays.copyOfRange(id, start, id.length);
    }

    static boolean startsWith(byte[] id, byte[] prefix) {
        return id.length >= prefix.length && Arrays.equals(id, 0, prefix.length, prefix, 0, prefix.length);
    }
}

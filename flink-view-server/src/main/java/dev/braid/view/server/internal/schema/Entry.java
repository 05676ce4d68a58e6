package dev.braid.view.server.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.types.Varints;

/**
 * What a key holds from now on. It states the outcome, not the difference, so the last entry of each key is the whole
 * view, and applying one twice does no harm.
 *
 * @param key the key columns as a JSON object; the whole row if a view has no key; empty in a stream
 * @param row a JSON object of all columns, in order; empty if the key is gone
 * @param copies how many times the view holds the row
 */
public record Entry(String key, String row, long copies) {
    public static Entry gone(String key) {
        return new Entry(key, "", 0);
    }

    public static Entry unpack(String key, byte[] packed) {
        long copies = Varints.read(packed, 0);
        int start = Varints.size(copies);
        return new Entry(key, new String(packed, start, packed.length - start, UTF_8), copies);
    }

    /** The stored form of all but the key. */
    public byte[] pack() {
        byte[] text = row.getBytes(UTF_8);
        byte[] packed = new byte[Varints.size(copies) + text.length];
        System.arraycopy(text, 0, packed, Varints.write(copies, packed, 0), text.length);
        return packed;
    }
}

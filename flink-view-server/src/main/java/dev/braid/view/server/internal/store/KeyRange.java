package dev.braid.view.server.internal.store;

import dev.braid.view.server.internal.schema.OrderedBytes;

/**
 * The stored keys from {@code from} up to but not including {@code to}.
 *
 * @param single whether {@code from} is the only key that can be in it, so that a point read will do
 */
@SuppressWarnings("ArrayRecordComponent") // Ranges are never compared.
public record KeyRange(byte[] from, byte[] to, boolean single) {
    public static final KeyRange ALL = startingWith(new byte[0], false);

    public static KeyRange startingWith(byte[] prefix, boolean single) {
        return new KeyRange(prefix, OrderedBytes.after(prefix), single);
    }

    public boolean isAll() {
        return from.length == 0 && to.length == 1 && to[0] == (byte) 0xFF;
    }
}

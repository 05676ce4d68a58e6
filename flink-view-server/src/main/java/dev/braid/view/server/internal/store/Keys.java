package dev.braid.view.server.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.view.server.internal.schema.OrderedBytes;
import java.nio.ByteBuffer;
import java.util.Locale;

/** Where one view's data lies in the store. Every key starts with the view's name and a zero. */
final class Keys {
    private static final byte STAGED = 1;
    private static final byte HISTORY = 2;
    private static final byte BOOKMARK = 3;

    private final byte[] prefix;

    Keys(String view) {
        prefix = (view.toLowerCase(Locale.ROOT) + '\0').getBytes(UTF_8);
    }

    byte[] prefix() {
        return prefix;
    }

    byte[] row(byte[] storedKey) {
        return OrderedBytes.concat(prefix, storedKey);
    }

    byte[] staged(long commit, long step, long block) {
        return log(STAGED, 24).putLong(commit).putLong(step).putLong(block).array();
    }

    static long stepOf(byte[] stagedKey) {
        return ByteBuffer.wrap(stagedKey).getLong(stagedKey.length - 16);
    }

    static long blockOf(byte[] stagedKey) {
        return ByteBuffer.wrap(stagedKey).getLong(stagedKey.length - 8);
    }

    byte[] history(long offset) {
        return log(HISTORY, 8).putLong(offset).array();
    }

    byte[] bookmark() {
        return log(BOOKMARK, 0).array();
    }

    private ByteBuffer log(byte kind, int rest) {
        return ByteBuffer.allocate(prefix.length + 1 + rest).put(prefix).put(kind);
    }
}

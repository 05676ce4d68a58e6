package dev.braid.join.internal.host;

import dev.braid.engine.index.TimedRows;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.RowBytes;

/**
 * A row that has a key, with its bytes as it came and its group's closed time then.
 *
 * @param owner the rows of its input's buffer, whose serializer gave the bytes. They are valid until its next use
 */
record Arrival<T>(TimedRows<T> owner, Key key, int group, T row, RowBytes bytes, long time, long closed) {
    Arrival<T> withOwnBytes() {
        return new Arrival<>(owner, key, group, row, bytes.copy(), time, closed);
    }
}

package dev.braid.table.spi;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The way out of an operator whose result is a table. It keeps 128 bits of each row's SHA-256 in place of the row,
 * which is enough to drop repeated upserts, deletes of what was never sent, and changes that have been overtaken.
 */
public final class ResultDeduplicator<V> {
    private final Lane<KeyedChange<V>> lane;
    private final TableStore<Tuple2<Long, Long>> digests;
    private final TypeSerializer<V> serializer;
    private final DataOutputSerializer buffer = new DataOutputSerializer(256);
    private final MessageDigest sha = MessageDigest.getInstance("SHA-256");

    public ResultDeduplicator(Lane<KeyedChange<V>> lane, String label, TypeInformation<V> type, FoldRules rules)
            throws Exception {
        this.lane = lane;
        this.serializer = lane.context().serializer(type);
        this.digests = new TableStore<>(
                lane,
                label,
                Types.TUPLE(Types.LONG, Types.LONG),
                rules,
                TableEntries.Placement.SHARED,
                effect -> lane.emit(effect.toChange(null), effect.time()));
    }

    /** For results that the operator makes itself, each key's in order. */
    public static <V> ResultDeduplicator<V> of(Lane<KeyedChange<V>> lane, TypeInformation<V> type) throws Exception {
        return new ResultDeduplicator<>(lane, "result", type, FoldRules.settled(false));
    }

    /** Emits the change if it changes the table, and returns whether it did. */
    public boolean put(KeyedChange<V> change, long time) throws IOException {
        return send(digests.apply(change, digest(change), time), change);
    }

    /** Records that a row which is no longer known may stand under the key, so that a delete will go out. */
    public void mayHaveSent(Key key) throws IOException {
        if (digests.read(key, Times.START) == null) {
            digests.apply(KeyedChange.of(key, true), digests.encode(Tuple2.of(0L, 0L)), Times.START);
        }
    }

    void accept(KeyedChange<V> change, long time) throws IOException {
        send(digests.accept(change, digest(change), time), change);
    }

    TableStore<?> store() {
        return digests;
    }

    private boolean send(@Nullable TableEffect effect, KeyedChange<V> cause) {
        if (effect == null || effect.repeats()) {
            return false;
        }
        lane.emit(effect.forward(cause), effect.time());
        return true;
    }

    private @Nullable RowBytes digest(KeyedChange<V> change) throws IOException {
        LazyRow<V> lazyRow = change.lazyRow();
        if (lazyRow == null) {
            return null;
        }
        lazyRow.withBytes(serializer, buffer, (bytes, length) -> sha.update(bytes, 0, length));
        ByteBuffer hash = ByteBuffer.wrap(sha.digest());
        return digests.encode(Tuple2.of(hash.getLong(), hash.getLong()));
    }
}

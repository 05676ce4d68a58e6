package dev.braid.join.internal.search;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyAudit;
import dev.braid.join.internal.JoinSide;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * Sorted entries of every key, on the heap. Flink's broadcast state holds each under its address: the length of its
 * key, the key, its order and its id. A sorted map shares those objects, and a restore rebuilds it.
 */
final class BroadcastEntries<T> implements SortedEntries<T> {
    private static final Key ANCHOR = Key.of(new byte[0]);

    private final TypeSerializer<T> rows;
    private final BroadcastState<Key, Tuple2<Long, T>> state;
    private final NavigableMap<byte[], Tuple2<Long, T>> sorted = new TreeMap<>(Arrays::compareUnsigned);

    private BroadcastEntries(
            OperatorContext<?> context, String name, TypeInformation<?> keyType, TypeInformation<T> type)
            throws Exception {
        rows = context.serializer(type);
        TypeInformation<Tuple2<Long, T>> timed = Types.TUPLE(Types.LONG, type);
        state = context.operatorState()
                .getBroadcastState(new MapStateDescriptor<>(
                        "braid.broadcast." + name,
                        new KeySerializer(context.serializer(keyType)),
                        context.serializer(timed)));
        state.entries().forEach(entry -> sorted.put(entry.getKey().bytes(), entry.getValue()));
        if (name.equals(JoinSide.TABLE)) {
            context.storage().audit().add(this::show);
        }
    }

    static Place in(OperatorContext<?> context, TypeInformation<?> keyType) {
        return new Place() {
            @Override
            public <T> SortedEntries<T> entries(String name, TypeInformation<T> type) throws Exception {
                return new BroadcastEntries<>(context, name, keyType, type);
            }

            @Override
            public int shards() {
                return 1;
            }

            @Override
            public int shardOf(Key key) {
                return 0;
            }

            @Override
            public Key anchor(int shard) {
                return ANCHOR;
            }
        };
    }

    @Override
    public Walk<T> open(Key key) {
        return new HeapWalk(key.bytes());
    }

    @Override
    public long size() {
        return sorted.size();
    }

    private void show(long limit, KeyAudit.Visitor visitor) throws Exception {
        Iterator<Map.Entry<Key, Tuple2<Long, T>>> entries = state.iterator();
        for (long left = limit; left > 0 && entries.hasNext(); left--) {
            Map.Entry<Key, Tuple2<Long, T>> entry = entries.next();
            byte[] address = entry.getKey().bytes();
            int end = Integer.BYTES + ByteBuffer.wrap(address).getInt();
            visitor.visit(
                    Key.of(Arrays.copyOfRange(address, Integer.BYTES, end)),
                    new KeyAudit.InputRow(JoinSide.TABLE, entry.getValue().f1));
        }
    }

    private final class HeapWalk implements Walk<T> {
        private final byte[] prefix;
        private Map.@Nullable Entry<byte[], Tuple2<Long, T>> at;

        HeapWalk(byte[] key) {
            prefix = ByteBuffer.allocate(Integer.BYTES + key.length)
                    .putInt(key.length)
                    .put(key)
                    .array();
        }

        @Override
        public boolean find(long order, byte[] id) {
            byte[] address = addressOf(order, id);
            return moveTo(sorted.ceilingEntry(address)) && Arrays.equals(address(), address);
        }

        @Override
        public boolean seek(long order, byte[] id) {
            return moveTo(sorted.ceilingEntry(addressOf(order, id)));
        }

        @Override
        public boolean seekBefore(long order, byte[] id) {
            return moveTo(sorted.lowerEntry(addressOf(order, id)));
        }

        @Override
        public boolean next() {
            return moveTo(sorted.higherEntry(address()));
        }

        @Override
        public boolean previous() {
            return moveTo(sorted.lowerEntry(address()));
        }

        @Override
        public long order() {
            return ByteBuffer.wrap(address()).getLong(prefix.length) ^ Long.MIN_VALUE;
        }

        @Override
        public byte[] id() {
            return Arrays.copyOfRange(address(), prefix.length + Long.BYTES, address().length);
        }

        @Override
        public long time() {
            return Objects.requireNonNull(at).getValue().f0;
        }

        @Override
        public T row() {
            return rows.copy(Objects.requireNonNull(at).getValue().f1);
        }

        @Override
        public void put(long order, byte[] id, long time, T row) throws Exception {
            byte[] address = addressOf(order, id);
            Tuple2<Long, T> value = Tuple2.of(time, rows.copy(row));
            sorted.put(address, value);
            state.put(Key.of(address), value);
        }

        @Override
        public void remove() throws Exception {
            sorted.remove(address());
            state.remove(Key.of(address()));
        }

        @Override
        public void close() {}

        private boolean moveTo(Map.@Nullable Entry<byte[], Tuple2<Long, T>> entry) {
            at = entry;
            return entry != null
                    && entry.getKey().length > prefix.length
                    && Arrays.equals(entry.getKey(), 0, prefix.length, prefix, 0, prefix.length);
        }

        private byte[] address() {
            return Objects.requireNonNull(at).getKey();
        }

        private byte[] addressOf(long order, byte[] id) {
            return ByteBuffer.allocate(prefix.length + Long.BYTES + id.length)
                    .put(prefix)
                    .putLong(order ^ Long.MIN_VALUE)
                    .put(id)
                    .array();
        }
    }
}

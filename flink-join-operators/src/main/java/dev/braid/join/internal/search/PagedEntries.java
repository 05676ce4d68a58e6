package dev.braid.join.internal.search;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.join.internal.JoinSide;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Sorted entries in keyed state: a tree for each of the subtask's own keys. */
record PagedEntries<T>(PagedState<T> state) implements SortedEntries<T> {
    static Place in(OperatorContext<?> context) {
        KeyGroups groups = context.storage().groups();
        return new Place() {
            @Override
            public <T> SortedEntries<T> entries(String name, TypeInformation<T> type) throws Exception {
                PagedState<T> state = context.storage().pagedState(name, context.serializer(type));
                if (name.equals(JoinSide.TABLE)) {
                    state.holdingRowsOf(name);
                    context.metrics().of(name).gauge("bytesHeld", state::bytesHeld);
                }
                return new PagedEntries<>(state);
            }

            @Override
            public int shards() {
                return groups.count();
            }

            @Override
            public int shardOf(Key key) {
                return groups.of(key);
            }

            @Override
            public Key anchor(int shard) {
                return groups.anchor(shard, 0);
            }
        };
    }

    @Override
    public Walk<T> open(Key key) throws IOException {
        return new PagedWalk<>(state, state.open(key));
    }

    @Override
    public long size() {
        return state.rowsHeld();
    }

    private record PagedWalk<T>(PagedState<T> state, Cursor<T> cursor) implements Walk<T> {
        @Override
        public boolean find(long order, byte[] id) throws IOException {
            return cursor.find(order, id);
        }

        @Override
        public boolean seek(long order, byte[] id) throws IOException {
            return cursor.seek(order, id);
        }

        @Override
        public boolean seekBefore(long order, byte[] id) throws IOException {
            return cursor.seekBefore(order, id);
        }

        @Override
        public boolean next() throws IOException {
            return cursor.next();
        }

        @Override
        public boolean previous() throws IOException {
            return cursor.previous();
        }

        @Override
        public long order() {
            return cursor.order();
        }

        @Override
        public byte[] id() {
            return cursor.id();
        }

        @Override
        public long time() {
            return Marks.unpack(cursor.mark());
        }

        @Override
        public T row() throws IOException {
            return cursor.row();
        }

        @Override
        public void put(long order, byte[] id, long time, T row) throws IOException {
            cursor.put(order, id, 0, Marks.pack(time), state.encode(row));
        }

        @Override
        public void remove() throws IOException {
            cursor.remove();
        }

        @Override
        public void close() throws IOException {
            cursor.close();
        }
    }
}

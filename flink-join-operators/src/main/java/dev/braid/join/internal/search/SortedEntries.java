package dev.braid.join.internal.search;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** For each key, entries sorted by a long and then by bytes, in keyed state or in broadcast state. */
interface SortedEntries<T> {
    /** A key has one walk at a time. */
    Walk<T> open(Key key) throws IOException;

    /** The entries of all keys. */
    long size();

    /** Reads and changes one key's entries. Each move returns whether it has come to an entry. */
    interface Walk<T> extends AutoCloseable {
        boolean find(long order, byte[] id) throws IOException;

        /** Moves to the first entry at or after the place. */
        boolean seek(long order, byte[] id) throws IOException;

        /** Moves to the last entry before the place. */
        boolean seekBefore(long order, byte[] id) throws IOException;

        boolean next() throws IOException;

        boolean previous() throws IOException;

        long order();

        byte[] id();

        long time();

        /** The caller's own copy. */
        T row() throws IOException;

        /** Adds or replaces an entry. The walk must move before it is read again. */
        void put(long order, byte[] id, long time, T row) throws Exception;

        /** Removes the current entry. The walk must move before it is read again. */
        void remove() throws Exception;

        @Override
        void close() throws IOException;
    }

    /** Where a subtask keeps its entries. Keys lie in shards, which are what a rescale moves. */
    interface Place {
        /** The name is that of the state. Rows under the name of the table's input have their keys checked. */
        <T> SortedEntries<T> entries(String name, TypeInformation<T> type) throws Exception;

        int shards();

        int shardOf(Key key);

        /** A key for the shard's own bookkeeping. */
        Key anchor(int shard);
    }
}

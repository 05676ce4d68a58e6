package dev.braid.view.server.internal.store;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.schema.OrderedBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * One RocksDB for all the views of a server. Writes survive a crash in the order in which they were made, perhaps
 * without the last few, which a feed sends again. Every native call is counted, so that closing waits for it.
 */
public final class Store implements AutoCloseable {
    static final int FORMAT = 1;
    private static final String FORMAT_FILE = "braid-view-store";

    /** Rows live long and are read by key. All else is written once, read once and deleted. */
    enum Family {
        ROWS,
        LOG
    }

    interface Visitor {
        /** Returns whether to go on. */
        boolean visit(byte[] key, byte[] value) throws IOException;
    }

    private final Deque<AbstractNativeReference> natives = new ArrayDeque<>();
    private final List<ColumnFamilyHandle> families = new ArrayList<>();
    private final Path directory;
    private final StoreMemory memory;
    private final RocksDB db;
    private final WriteOptions writing;
    private int uses;
    private int views;
    private volatile boolean closed;

    public Store(Path directory) throws IOException {
        this.directory = directory;
        claim(directory);
        RocksDB.loadLibrary();
        memory = StoreMemory.acquire();
        ColumnFamilyOptions options = own(new ColumnFamilyOptions())
                .setWriteBufferSize(StoreMemory.MEMTABLE_BYTES)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(memory.cache())
                        // In parts, as the filter of a whole file could crowd all else out of a small cache.
                        .setCacheIndexAndFilterBlocks(true)
                        .setIndexType(IndexType.kTwoLevelIndexSearch)
                        .setPartitionFilters(true)
                        .setFilterPolicy(own(new BloomFilter(10))));
        writing = own(new WriteOptions());
        try {
            db = own(RocksDB.open(
                    own(new DBOptions())
                            .setCreateIfMissing(true)
                            .setCreateMissingColumnFamilies(true)
                            .setWriteBufferManager(memory.writeBuffers())
                            .setMaxTotalWalSize(8 * StoreMemory.MEMTABLE_BYTES)
                            .setKeepLogFileNum(2),
                    directory.resolve("rocksdb").toString(),
                    List.of(
                            new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, options),
                            new ColumnFamilyDescriptor(new byte[] {'l', 'o', 'g'}, options)),
                    families));
        } catch (RocksDBException e) {
            release();
            throw new IOException("cannot open the view store in " + directory + " (" + e.getMessage()
                    + "); if another server is using it, give each its own; if it is damaged, delete it");
        }
        families.forEach(natives::push);
    }

    private static void claim(Path directory) throws IOException {
        Path file = Files.createDirectories(directory).resolve(FORMAT_FILE);
        if (!Files.exists(file)) {
            try (Stream<Path> present = Files.list(directory)) {
                // The root of a volume of its own has this one entry.
                if (present.anyMatch(path -> !path.endsWith("lost+found"))) {
                    throw new IOException(directory + " holds files, but no view store; name an empty folder");
                }
            }
            Files.writeString(file, FORMAT + "\n");
        }
        String stored = Files.readString(file).strip();
        if (!stored.equals(String.valueOf(FORMAT))) {
            throw new IOException(directory + " holds view store format '" + stored + "', and this version of Braid"
                    + " reads format " + FORMAT + "; upgrade Braid, or name an empty folder to rebuild in");
        }
    }

    private <N extends AbstractNativeReference> N own(N resource) {
        natives.push(resource);
        return resource;
    }

    private ColumnFamilyHandle handle(Family family) {
        return families.get(family == Family.ROWS ? 0 : 1);
    }

    /** Counts a view among those that share the heap for {@link #chunkBytes chunks}, until the store closes. */
    synchronized void addView() {
        requireOpen();
        views++;
        memory.countViews(1);
    }

    long chunkBytes() {
        return memory.chunkBytes();
    }

    /** The rows as they are now, until {@link #release}. */
    Snapshot snapshot() {
        enter();
        return db.getSnapshot();
    }

    void release(Snapshot snapshot) {
        db.releaseSnapshot(snapshot);
        leave();
    }

    byte @Nullable [] get(Family family, @Nullable Snapshot snapshot, byte[] key) throws IOException {
        enter();
        try (ReadOptions options = new ReadOptions()) {
            return db.get(handle(family), options.setSnapshot(snapshot), key);
        } catch (RocksDBException e) {
            throw failed(e);
        } finally {
            leave();
        }
    }

    /** Visits the keys from {@code from} up to but not including {@code to}. Returns false if the visitor stopped. */
    boolean scan(Family family, @Nullable Snapshot snapshot, byte[] from, byte[] to, Visitor visitor)
            throws IOException {
        enter();
        try (Slice bound = new Slice(to);
                ReadOptions options = new ReadOptions();
                RocksIterator entries = db.newIterator(
                        handle(family), options.setSnapshot(snapshot).setIterateUpperBound(bound))) {
            for (entries.seek(from); entries.isValid(); entries.next()) {
                requireOpen();
                if (!visitor.visit(entries.key(), entries.value())) {
                    return false;
                }
            }
            entries.status();
            return true;
        } catch (RocksDBException e) {
            throw failed(e);
        } finally {
            leave();
        }
    }

    void write(Batch batch) throws IOException {
        if (batch.edits.isEmpty()) {
            return;
        }
        enter();
        try (WriteBatch writes = new WriteBatch()) {
            for (Edit edit : batch.edits) {
                edit.addTo(writes, this);
            }
            db.write(writing, writes);
            batch.edits.clear();
        } catch (RocksDBException e) {
            throw failed(e);
        } finally {
            leave();
        }
    }

    private IOException failed(RocksDBException e) {
        return new IOException("the view store in " + directory + " failed: " + e.getMessage(), e);
    }

    private void requireOpen() {
        if (closed) {
            throw Refusal.shuttingDown();
        }
    }

    private synchronized void enter() {
        requireOpen();
        uses++;
    }

    private synchronized void leave() {
        if (--uses == 0 && closed) {
            notifyAll();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        boolean interrupted = false;
        while (uses > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        release();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void release() {
        if (!natives.isEmpty()) {
            natives.forEach(AbstractNativeReference::close);
            natives.clear();
            memory.countViews(-views);
            memory.close();
        }
    }

    private interface Edit {
        void addTo(WriteBatch batch, Store store) throws RocksDBException;
    }

    /** Changes that are written together or not at all. */
    static final class Batch {
        private final List<Edit> edits = new ArrayList<>();

        Batch put(Family family, byte[] key, byte[] value) {
            edits.add((batch, store) -> batch.put(store.handle(family), key, value));
            return this;
        }

        Batch delete(Family family, byte[] key) {
            edits.add((batch, store) -> batch.delete(store.handle(family), key));
            return this;
        }

        Batch deleteRange(Family family, byte[] from, byte[] to) {
            edits.add((batch, store) -> batch.deleteRange(store.handle(family), from, to));
            return this;
        }

        Batch deleteAll(Family family, byte[] prefix) {
            return deleteRange(family, prefix, OrderedBytes.after(prefix));
        }
    }
}

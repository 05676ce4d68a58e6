package dev.braid.inspect.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * The form of RocksDB's checkpoints and native savepoints: the database's own files. They get their names back in a
 * temporary folder, as links if they are local and otherwise as copies, and are opened read-only.
 */
final class RocksReader implements SubtaskReader {
    /** Each open file keeps its index in memory. */
    private static final int MOST_OPEN_FILES = 64;

    private final int prefixBytes;
    private final Path folder;
    private final List<String> names = new ArrayList<>();
    private final List<ColumnFamilyHandle> families = new ArrayList<>();
    private final DBOptions options;
    private final ColumnFamilyOptions familyOptions;
    private final RocksDB database;

    private RocksReader(Path folder, KeyedStates states, int prefixBytes) throws IOException {
        this.folder = folder;
        this.prefixBytes = prefixBytes;
        RocksDB.loadLibrary();
        options = new DBOptions().setMaxOpenFiles(MOST_OPEN_FILES);
        familyOptions = new ColumnFamilyOptions();
        List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
        for (KeyedStates.Declared state : states.all) {
            String name = state.engineName();
            if (name != null) {
                names.add(name);
                descriptors.add(new ColumnFamilyDescriptor(state.name().getBytes(UTF_8), familyOptions));
            }
        }
        descriptors.add(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, familyOptions));
        try {
            database = RocksDB.openReadOnly(options, folder.toString(), descriptors, families);
        } catch (RocksDBException e) {
            IOUtils.closeAllQuietly(familyOptions, options);
            throw damaged(e);
        }
    }

    static SubtaskReader open(IncrementalRemoteKeyedStateHandle handle, KeyedStates states, int prefixBytes)
            throws IOException {
        Path folder = Files.createTempDirectory("braid-state-");
        SubtaskReader reader = null;
        try {
            for (List<HandleAndLocalPath> files : List.of(handle.getSharedState(), handle.getPrivateState())) {
                for (HandleAndLocalPath file : files) {
                    place(file, folder);
                }
            }
            reader = new RocksReader(folder, states, prefixBytes);
            return reader;
        } finally {
            if (reader == null) {
                delete(folder);
            }
        }
    }

    private static void place(HandleAndLocalPath file, Path folder) throws IOException {
        Path target = folder.resolve(file.getLocalPath()).normalize();
        if (!folder.normalize().equals(target.getParent())) {
            throw new IOException("it is damaged: " + file.getLocalPath() + " is not the name of a file of RocksDB");
        }
        Path local = file.getLocalPath().endsWith(".sst") ? localPath(file) : null;
        if (local == null || !link(target, local)) {
            try (InputStream in = file.getHandle().openInputStream()) {
                Files.copy(in, target);
            }
        }
    }

    private static @Nullable Path localPath(HandleAndLocalPath file) {
        return file.getHandle() instanceof FileStateHandle stored
                        && "file".equals(stored.getFilePath().toUri().getScheme())
                ? Path.of(stored.getFilePath().getPath())
                : null;
    }

    private static boolean link(Path link, Path file) {
        try {
            Files.createSymbolicLink(link, file);
            return true;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }

    @Override
    public void scan(int group, Set<String> states, Visitor visitor) throws IOException {
        for (String state : states) {
            try (Slice end = new Slice(prefix(group + 1));
                    ReadOptions reading = new ReadOptions().setFillCache(false).setIterateUpperBound(end);
                    RocksIterator entries = database.newIterator(families.get(names.indexOf(state)), reading)) {
                for (entries.seek(prefix(group)); entries.isValid(); entries.next()) {
                    byte[] key = entries.key();
                    visitor.visit(
                            state,
                            Key.read(new DataInputDeserializer(key, prefixBytes, key.length - prefixBytes)),
                            new DataInputDeserializer(entries.value()));
                }
                entries.status();
            } catch (RocksDBException e) {
                throw damaged(e);
            }
        }
    }

    private byte[] prefix(int group) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(prefixBytes);
        CompositeKeySerializationUtils.writeKeyGroup(group, prefixBytes, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public void close() throws IOException {
        families.forEach(ColumnFamilyHandle::close);
        IOUtils.closeAllQuietly(database, familyOptions, options);
        delete(folder);
    }

    /** Deleting a link leaves its file alone. */
    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(folder);
    }

    private static IOException damaged(Exception fault) {
        return new IOException("RocksDB finds its files damaged (" + fault.getMessage() + ")", fault);
    }
}

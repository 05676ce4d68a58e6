package dev.braid.engine.state;

import java.io.IOException;

/**
 * A page as the backend holds it. Its rows stay bytes, so it remembers the serializer that wrote them, and re-encodes
 * them when another asks. That makes a schema migration real on RocksDB, and lazy on the heap.
 */
final class StoredPage<T> {
    private byte[] bytes;
    private PageSerializer<T> writer;

    StoredPage(byte[] bytes, PageSerializer<T> writer) {
        this.bytes = bytes;
        this.writer = writer;
    }

    /** Synchronized because on the heap backend a checkpoint's thread may ask at the same time as the task's. */
    @SuppressWarnings("ReferenceEquality") // Serializers can be equal and still lay rows out differently.
    synchronized byte[] bytesFor(PageSerializer<T> reader) throws IOException {
        if (writer != reader) {
            bytes = reencode(reader);
            writer = reader;
        }
        return bytes;
    }

    private byte[] reencode(PageSerializer<T> reader) throws IOException {
        PageImage image = PageFormat.decode(bytes);
        Page old = image.page();
        Page page = new Page(old.level);
        synchronized (reader) {
            for (int i = 0; i < old.count(); i++) {
                RowBytes row = old.hasRow(i)
                        ? reader.migrationCodec().encode(writer.migrationCodec().decode(old.row(i)))
                        : null;
                page.insert(
                        i, old.order(i), old.id(i), old.flags(i), old.mark(i, 0), old.mark(i, 1), old.mark(i, 2), row);
            }
        }
        return new PageFormat()
                .encode(new PageImage(
                        page,
                        image.accountedBytes(),
                        image.accountedToHead(),
                        image.size(),
                        image.counter(),
                        image.tag()));
    }
}

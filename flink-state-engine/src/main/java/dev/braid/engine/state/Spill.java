package dev.braid.engine.state;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies of evicted pages in a temporary file, which is overwritten in a ring. A page's parent keeps its ticket, so
 * reading it back takes no search and costs a fraction of a read from RocksDB. The backend has every page too: a copy
 * that is overwritten, damaged or cannot be written costs only that read.
 */
public final class Spill implements AutoCloseable {
    static final long NO_TICKET = 0;

    private static final Logger LOG = LoggerFactory.getLogger(Spill.class);

    /** The unit of writing. A ticket is a position in all that was ever written, above this many bits of length. */
    private static final int BLOCK_BITS = 16;

    private static final int BLOCK = 1 << BLOCK_BITS;
    private static final int UNCHANGED_TO_ONE_TAKEN = 16;

    private final Path directory;

    /** Zero if there is to be no file, or it has failed. */
    private long blocks;

    private @Nullable FileChannel file;
    private ByteBuffer filling = ByteBuffer.allocate(0);
    private long blocksWritten;
    private long unchangedOffered;
    private long reads;

    /** The file is made when the first block is full, and takes at most so many bytes. */
    public Spill(Path directory, long capacity) {
        this.directory = directory;
        this.blocks = capacity / BLOCK;
    }

    public long reads() {
        return reads;
    }

    /**
     * Whether a page is worth a copy. Once the ring is full few unchanged pages are, or state far larger than the ring
     * would pay for each read with a write.
     */
    boolean wants(boolean changed) {
        return blocks > 0 && (changed || blocksWritten < blocks || ++unchangedOffered % UNCHANGED_TO_ONE_TAKEN == 0);
    }

    /** Returns the copy's ticket, or {@link #NO_TICKET}. */
    long add(byte[] page) {
        if (page.length + Integer.BYTES > BLOCK) {
            return NO_TICKET;
        }
        if (filling.capacity() == 0) {
            filling = ByteBuffer.allocate(BLOCK);
        } else if (filling.remaining() < page.length + Integer.BYTES) {
            writeBlock();
        }
        long position = blocksWritten << BLOCK_BITS | filling.position();
        long ticket = position << BLOCK_BITS | page.length;
        filling.put(page).putInt(checksum(page, ticket));
        return ticket;
    }

    boolean holds(long ticket) {
        return ticket != NO_TICKET && blocks > 0 && blocksWritten - blockOf(ticket) <= blocks;
    }

    /** Returns an array that starts with the page, which is the spare one if that has room. Null if it is lost. */
    byte @Nullable [] read(long ticket, byte[] spare) {
        if (!holds(ticket)) {
            return null;
        }
        reads++;
        int offset = (int) (ticket >>> BLOCK_BITS) & (BLOCK - 1);
        int length = lengthOf(ticket);
        int size = length + Integer.BYTES;
        byte[] bytes = spare.length >= size ? spare : new byte[size];
        if (file == null || blockOf(ticket) == blocksWritten) {
            filling.get(offset, bytes, 0, length);
            return bytes;
        }
        ByteBuffer copy = ByteBuffer.wrap(bytes, 0, size);
        try {
            while (copy.hasRemaining()) {
                if (file.read(copy, startOf(blockOf(ticket)) + offset + copy.position()) < 0) {
                    throw new EOFException("The file is cut short");
                }
            }
            if (copy.getInt(length) != checksum(bytes, ticket)) {
                throw new IOException("A page is not as it was written");
            }
            return bytes;
        } catch (IOException e) {
            giveUp(e);
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        blocks = 0;
        if (file != null) {
            file.close();
        }
    }

    private void writeBlock() {
        try {
            if (file == null) {
                Path path = directory.resolve("braid-spill-" + UUID.randomUUID());
                file = FileChannel.open(path, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
            }
            for (filling.clear(); filling.hasRemaining(); ) {
                file.write(filling, startOf(blocksWritten) + filling.position());
            }
        } catch (IOException e) {
            giveUp(e);
        }
        filling.clear();
        blocksWritten++;
    }

    private void giveUp(IOException cause) {
        try {
            close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        // Cancelling a task interrupts it, which closes the file.
        if (!Thread.currentThread().isInterrupted()) {
            LOG.warn(
                    "Cannot use a spill file in {}. Nothing is lost, but reads of state are slower.", directory, cause);
        }
    }

    private long startOf(long block) {
        return block % blocks * BLOCK;
    }

    private static int lengthOf(long ticket) {
        return (int) ticket & (BLOCK - 1);
    }

    private static long blockOf(long ticket) {
        return ticket >>> (2 * BLOCK_BITS);
    }

    /** It covers the ticket, so another page at the same place in the ring does not pass. */
    private static int checksum(byte[] bytes, long ticket) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, lengthOf(ticket));
        return (int) crc.getValue() ^ Long.hashCode(ticket);
    }
}

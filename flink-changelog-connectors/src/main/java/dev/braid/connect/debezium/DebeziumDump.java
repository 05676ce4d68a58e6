package dev.braid.connect.debezium;

import dev.braid.connect.debezium.spi.Dump;
import java.util.Set;

/**
 * Tells what a dump, a file of Debezium's records, holds before a job reads it with {@link DebeziumTable#readDump}.
 * Each call reads the whole file.
 *
 * @param path a JSON Lines file, gzipped or not, or a folder of them
 */
public record DebeziumDump(String path) {
    /**
     * {@return the topics that hold changes of rows, in the order of their first records} Those of transaction markers,
     * heartbeats and schema changes are left out.
     *
     * @throws dev.braid.connect.InputException if the file is missing or cannot be read
     */
    public Set<String> tableTopics() {
        return Dump.tableTopics(path);
    }

    /**
     * {@return a hash of the dump's contents} A job can be restored only on the dump that it began with, so compare
     * this before you submit it.
     *
     * @throws dev.braid.connect.InputException if the file is missing or cannot be read
     */
    public long fingerprint() {
        return Dump.fingerprint(path);
    }
}

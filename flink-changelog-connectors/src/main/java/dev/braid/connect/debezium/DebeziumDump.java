package dev.braid.connect.debezium;

import dev.braid.connect.debezium.spi.Dump;
import java.util.Set;

/**
 * Tells what a file of Debezium's records holds, before a job reads it with {@link DebeziumTable#readDump}. Each call
 * reads the whole file.
 */
public record DebeziumDump(String path) {
    /** The topics that hold changes of rows, in the order of their first records. */
    public Set<String> tableTopics() {
        return Dump.tableTopics(path);
    }

    /** Differs if the contents differ. A restore needs it to be the same. */
    public long fingerprint() {
        return Dump.fingerprint(path);
    }
}

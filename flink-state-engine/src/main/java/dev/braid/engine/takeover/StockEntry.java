package dev.braid.engine.takeover;

import dev.braid.engine.keys.Key;
import org.apache.flink.core.memory.DataInputDeserializer;

/**
 * One entry of a canonical savepoint, under the key that Braid gives it. It is valid during its visit.
 *
 * @param stockKey the user's key, for messages
 * @param mapKey the bytes that follow the key and its namespace
 * @param value a whole value or list, or a map's value after a flag that says whether it is null
 * @param time a timer's time, and otherwise zero
 */
public record StockEntry(
        Key key, Object stockKey, DataInputDeserializer mapKey, DataInputDeserializer value, long time) {
    /** Takes the entries of one state. */
    @FunctionalInterface
    public interface Reader {
        void read(StockEntry entry) throws Exception;
    }
}

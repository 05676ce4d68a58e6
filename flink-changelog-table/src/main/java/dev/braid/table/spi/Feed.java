package dev.braid.table.spi;

import dev.braid.table.internal.TableNode;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A stream of edits while the job is built, and where it comes from.
 *
 * @param origin the last table operator behind it, or null if it is a source table's
 * @param sourceRules null unless it is a source table's
 */
public record Feed<V>(
        DataStream<Edit<V>> stream,
        TypeInformation<V> type,
        @Nullable TableNode origin,
        @Nullable Rules sourceRules) {

    /** Whether it brings a temporal join {@linkplain Edit#isHistory history}, among edits for other readers. */
    public boolean isDerived() {
        return origin != null;
    }

    /** The stream, for a temporal join. */
    public DataStream<Edit<V>> history(TemporalReader reader) {
        if (origin != null) {
            origin.keepHistory(reader);
        }
        return stream;
    }

    /** The stream, for a reader that takes each change as it comes. */
    DataStream<Edit<V>> live() {
        if (origin != null) {
            origin.readLive();
        }
        return stream;
    }

    /** What a stateless operator has made of it. */
    public <W> Feed<W> through(DataStream<Edit<W>> mapped, TypeInformation<W> mappedType) {
        return new Feed<>(mapped, mappedType, origin, sourceRules);
    }
}

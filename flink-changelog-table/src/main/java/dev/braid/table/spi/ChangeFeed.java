package dev.braid.table.spi;

import dev.braid.table.internal.TableNode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A stream of changes while the job is built, and where it comes from.
 *
 * @param origin the last table operator behind it, or null if it is a source table's
 * @param sourceRules null unless it is a source table's
 */
public record ChangeFeed<V>(
        DataStream<KeyedChange<V>> stream,
        TypeInformation<V> type,
        @Nullable TableNode origin,
        @Nullable FoldRules sourceRules) {

    /**
     * Whether it brings a temporal join {@linkplain KeyedChange#isHistory history}, among changes for other readers.
     */
    public boolean isDerived() {
        return origin != null;
    }

    /** The stream, for a temporal join. */
    public DataStream<KeyedChange<V>> history(TemporalReader reader) {
        if (origin != null) {
            origin.keepHistory(reader);
        }
        return stream;
    }

    /** The stream, for a reader that takes each change as it comes. */
    public DataStream<KeyedChange<V>> live() {
        if (origin != null) {
            origin.readLive();
        }
        return stream;
    }

    /** What a stateless operator has made of it. */
    public <W> ChangeFeed<W> through(DataStream<KeyedChange<W>> mapped, TypeInformation<W> mappedType) {
        return new ChangeFeed<>(mapped, mappedType, origin, sourceRules);
    }
}

package dev.braid.engine.keys;

import java.io.Serializable;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** How an input's keys are made, for a restore to check the stored ones against. A key selector may be one. */
public interface KeySource extends Serializable {
    /** The key that a stored row of the input would get today, or null if it would get none or that is not known. */
    @Nullable
    Key keyOfStored(Object row) throws Exception;

    KeyCodec<?> codec();

    /** The part of a stored key that the codec wrote, or null if there is none. */
    default byte @Nullable [] encodedPart(byte[] stored) {
        return stored;
    }

    /** The type of a stream whose elements carry keys that were made upstream, as a table's changes do. */
    interface Carrier {
        /** Gives the key by which the next operator stores a row. Null if that does not follow from the row. */
        @Nullable
        KeySelector<?, Key> keyOfRow();
    }
}

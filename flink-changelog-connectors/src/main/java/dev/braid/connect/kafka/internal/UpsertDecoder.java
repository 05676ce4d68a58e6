package dev.braid.connect.kafka.internal;

import dev.braid.table.Change;

/**
 * A decoder of upserts and deletes that have no versions of their own. They get their records' order, because a key's
 * records lie in two partitions once partitions have been added, and the newer must win whichever is read first.
 */
public interface UpsertDecoder<K, V> extends ChangeDecoder<Change<K, V>> {
    @Override
    default Change<K, V> placed(Change<K, V> change, long time, long order, boolean afterGap) {
        return (afterGap ? change.afterGap() : change).withWrittenAt(order);
    }
}

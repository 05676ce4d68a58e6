package dev.braid.ttl.internal.eventtime;

/**
 * A stored value and the event time that its life is counted from. The deadline is not stored, so that the TTL can
 * change across a savepoint. Only a map's value can be null.
 */
record Stamped<T>(T value, long time) {
    Stamped<T> at(long newTime) {
        return new Stamped<>(value, newTime);
    }
}

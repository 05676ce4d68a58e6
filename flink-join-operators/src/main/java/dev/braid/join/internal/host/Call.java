package dev.braid.join.internal.host;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import org.apache.flink.streaming.api.TimeDomain;
import org.jspecify.annotations.Nullable;

/** One run of a function's code: for a row, a timer or an expiry. A new object costs less than reusing an old one. */
final class Call {
    final Key key;
    final int group;
    final long time;

    /** Whether the context gives a timestamp, which may be {@code Times.START}. */
    boolean stamped;

    long resultTime;

    /** Whether the collector gives results {@link #resultTime}, and not none. */
    boolean stampsResults;

    /** Null unless it is for a timer. */
    @Nullable
    TimeDomain domain;

    /** The user's form of the key, once it has been asked for. */
    @Nullable
    Object decodedKey;

    long closed;
    boolean late;

    /** Whether it is for a row that expires. {@link #closed} is then the time just before that was due. */
    boolean expiry;

    /** Null unless it is for a row of an input that has a buffer. */
    @Nullable
    Arrival<?> arrival;

    /** Null unless a scan may pause. */
    @Nullable
    WorkBudget budget;

    boolean resumed;
    boolean scanned;
    boolean paused;
    long note;

    Call(Key key, int group, long time, boolean stamped) {
        this.key = key;
        this.group = group;
        this.time = time;
        this.stamped = stamped;
        this.resultTime = time;
        this.stampsResults = stamped;
    }
}

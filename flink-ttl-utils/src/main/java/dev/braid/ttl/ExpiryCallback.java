package dev.braid.ttl;

import org.apache.flink.util.OutputTag;

/**
 * Called once for each entry of {@link EventTimeTtl} state that expires, and not for one that was replaced or removed
 * while alive. It runs under the entry's key and may use ordinary keyed state, but not event-time TTL state: how many
 * rows come before it depends on the pace of the watermark.
 *
 * @param <K> the stream's key
 * @param <T> what expired: a value, a list's element or a map's entry
 * @param <O> the function's output
 */
@FunctionalInterface
public interface ExpiryCallback<K, T, O> {
    void onExpiry(T expired, Context<K, O> context) throws Exception;

    /** Valid only during the call. */
    interface Context<K, O> {
        K key();

        /** The event time at which the entry was last written, or accessed if that refreshes it. */
        long refreshedAt();

        /** The timestamp of what is emitted here: after the entry's life, and after every watermark sent so far. */
        long timestamp();

        void collect(O result);

        <X> void output(OutputTag<X> tag, X value);
    }
}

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
    /**
     * Handles an entry that has expired, for example by emitting a result for it.
     *
     * @param expired the value, the list's element or the map's entry
     * @param context the entry's key and times, and the way to emit results
     * @throws Exception to fail the task, as from any Flink function
     */
    void onExpiry(T expired, Context<K, O> context) throws Exception;

    /**
     * The key and the times of an entry that has expired, and the function's outputs. It is valid only during the call
     * to {@link ExpiryCallback#onExpiry}.
     *
     * @param <K> the type of the stream's key
     * @param <O> the type of the function's output
     */
    interface Context<K, O> {
        /** {@return the stream's key under which the entry was stored} */
        K key();

        /**
         * {@return the event time, in epoch milliseconds, from which the entry's TTL was counted} That is the time of
         * its last write or, under {@link Retention#sinceLastAccess()}, of its last write or read.
         */
        long refreshedAt();

        /**
         * {@return the timestamp that results of this callback get, in epoch milliseconds} It is after the entry's life
         * and after every watermark sent so far, so the results are never late downstream.
         */
        long timestamp();

        /**
         * Emits a result to the function's main output, stamped with {@link #timestamp()}.
         *
         * @param result the result
         */
        void collect(O result);

        /**
         * Emits a value to one of the function's side outputs, stamped with {@link #timestamp()}.
         *
         * @param <X> the type of the side output
         * @param tag the side output
         * @param value the value
         */
        <X> void output(OutputTag<X> tag, X value);
    }
}

package dev.braid.ttl.internal.eventtime;

/** What the three kinds of state share. */
abstract class ExpiringState<E> {
    final StateExpiry<E> expiry;

    ExpiringState(StateExpiry<E> expiry) {
        this.expiry = expiry;
    }

    /** Shows every entry of the current key to the sweep, and stores what it keeps. */
    abstract void sweep(StateExpiry<E>.Sweep sweep) throws Exception;

    /** Reports every entry of the current key as displaced. */
    abstract void displaceAll(long now) throws Exception;

    /** For a clear or a rewrite. The timer stays, or clearing and writing in turn would cost one each time. */
    final void beforeDroppingAll() {
        long now = expiry.now();
        if (expiry.callsBack()) {
            try {
                displaceAll(now);
            } catch (Exception failure) {
                throw new IllegalStateException("Could not read the state that is being cleared", failure);
            }
        }
    }

    final void onTimer() throws Exception {
        StateExpiry<E>.Sweep sweep = expiry.sweep();
        if (expiry.expires()) {
            sweep(sweep);
            sweep.finish();
        }
    }
}

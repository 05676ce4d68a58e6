package dev.braid.join.internal.host;

import dev.braid.engine.state.KeyGroupCounter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Remembers which of several calls declared some state, since another call would misread it or leave it behind. */
final class StoredChoice {
    private final HostedRuntime<?, ?, ?> runtime;
    private final List<String> calls;
    private final KeyGroupCounter stored;

    /** The name is stored, and so is the place of each call in the list, from 1. */
    StoredChoice(HostedRuntime<?, ?, ?> runtime, String name, List<String> calls) {
        this.runtime = runtime;
        this.calls = calls;
        this.stored = runtime.context.storage().counters().counter(name, 0);
    }

    /** Null stands for none of the calls. */
    void choose(@Nullable String call) {
        long chosen = call == null ? 0 : calls.indexOf(call) + 1;
        long before = stored.max();
        if (before != 0 && before != chosen) {
            throw runtime.refusal("the restored state was declared with " + calls.get((int) before - 1) + ", and the"
                    + " function no longer calls that, so its rows would be lost. Put the call back, or give the"
                    + " operator a new uid to start it empty");
        }
        stored.fill(chosen);
    }
}

package dev.braid.table.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.PagedStateCopy;
import dev.braid.table.spi.Lane;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The paged states, counters and metrics of one {@link Lane}. An operator with one lane has only its main state. With
 * two, the history lane has a second set, which starts as a copy of the main one.
 */
public final class LaneState {
    private static final String SECOND = "history";

    private final OperatorContext<?> context;
    private final String prefix;
    private final OperatorMetrics metrics;
    private final boolean clears;
    private final @Nullable LaneState original;
    private final Map<String, PagedState<?>> states = new HashMap<>();
    private final Map<String, KeyGroupCounter> counters = new HashMap<>();

    private LaneState(OperatorContext<?> context, boolean second, boolean clears, @Nullable LaneState original) {
        this.context = context;
        this.prefix = second ? SECOND + "." : "";
        this.metrics = second ? context.metrics().of(SECOND) : context.metrics();
        this.clears = clears;
        this.original = original;
    }

    public static LaneState main(OperatorContext<?> context) {
        return new LaneState(context, false, false, null);
    }

    /** The second set, as it was stored. */
    static LaneState second(OperatorContext<?> context) {
        return new LaneState(context, true, false, null);
    }

    /** The second set, with each paged state emptied as it is opened. */
    static LaneState secondEmptied(OperatorContext<?> context) {
        return new LaneState(context, true, true, null);
    }

    /** The second set, with each part copied from this one as it is opened. */
    LaneState copy() {
        return new LaneState(context, true, true, this);
    }

    public String name(String name) {
        return prefix + name;
    }

    public OperatorMetrics metrics() {
        return metrics;
    }

    public <T> PagedState<T> pagedState(String name, TypeInformation<T> type) throws Exception {
        return opened(name, context.storage().pagedState(name(name), context.serializer(type)));
    }

    public <H, B> PagedState.Headed<H, B> headedState(
            String headName, TypeInformation<H> heads, String name, TypeInformation<B> body) throws Exception {
        PagedState.Headed<H, B> both = context.storage()
                .headedState(name(headName), context.serializer(heads), name(name), context.serializer(body));
        opened(headName, both.heads());
        opened(name, both.body());
        return both;
    }

    public KeyGroupCounter counter(String name, long initial) {
        KeyGroupCounter counter = context.storage().counters().counter(name(name), initial);
        counters.put(name, counter);
        if (original != null) {
            KeyGroupCounter from = Objects.requireNonNull(original.counters.get(name));
            for (int group = 0; group < context.storage().groups().count(); group++) {
                counter.set(group, from.get(group));
            }
        }
        return counter;
    }

    @SuppressWarnings("unchecked") // Both lanes run the same logic, so a name has one type.
    private <T> PagedState<T> opened(String name, PagedState<T> state) throws Exception {
        states.put(name, state);
        if (clears) {
            PagedStateCopy.clear(state);
        }
        if (original != null) {
            PagedStateCopy.copy((PagedState<T>) Objects.requireNonNull(original.states.get(name)), state);
        }
        return state;
    }
}

package dev.braid.view.internal;

import dev.braid.view.ZStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.OutputTag;

/**
 * A clock's part in {@linkplain FillStamps fills}. When a restore brings new readers, the open step becomes the fill
 * step. Like the first step it closes even if it is empty, and not before its new tables have loaded.
 */
final class FillSchedule {
    private final ReaderWatch watch;

    /** The sources that are new in the fill step. */
    private final Set<String> loading = new TreeSet<>();

    private long notice = FillStamps.notice(ZStream.FIRST_STEP, false);
    private boolean sent;

    /** For a clock whose watch has been opened, at the step that it has open. Only a script's clock has a roster. */
    FillSchedule(ReaderWatch watch, OperatorStateStore store, long step) throws Exception {
        this.watch = watch;
        FillRoster roster = watch.roster();
        if (roster == null) {
            return;
        }
        // Three lists: the notice, the readers, and the sources that are loading.
        ListState<List<String>> state =
                store.getListState(new ListStateDescriptor<>("braid.fill.schedule.v1", Types.LIST(Types.STRING)));
        List<List<String>> stored = new ArrayList<>();
        state.get().forEach(stored::add);
        boolean begins = !roster.unchanged;
        if (!stored.isEmpty()) {
            Set<String> earlier = new HashSet<>(stored.get(1));
            roster.check(earlier);
            begins = !earlier.containsAll(roster.names);
            notice = Long.parseLong(stored.get(0).get(0));
            loading.addAll(isFillStep(step) ? stored.get(2) : List.of());
        }
        if (begins) {
            notice = FillStamps.notice(step, stored.isEmpty() && step > ZStream.FIRST_STEP);
            loading.addAll(watch.newOrigins());
        }
        state.update(List.of(List.of(Long.toString(notice)), List.copyOf(roster.names), List.copyOf(loading)));
    }

    /** Whether the clock has a notice to send, even before any step has closed. */
    boolean hasNotice() {
        return watch.roster() != null;
    }

    /** To be called before each watermark. Only the first call of a run sends anything. */
    void sendNotice(LongConsumer watermarks) {
        if (hasNotice() && !sent) {
            sent = true;
            watermarks.accept(notice);
        }
    }

    boolean isFillStep(long step) {
        return step == FillStamps.step(notice);
    }

    /** Whether a table's input loads in this step. */
    boolean loadsIn(long step, OutputTag<?> input) {
        return step == ZStream.FIRST_STEP || (isFillStep(step) && !Collections.disjoint(loading, watch.sources(input)));
    }
}

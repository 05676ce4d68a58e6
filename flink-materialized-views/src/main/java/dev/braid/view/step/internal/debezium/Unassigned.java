package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.types.InferredTypes;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;

/** The loose rows of one subtask, each key's latest, until a ticket gives them a step. */
public final class Unassigned {
    /** A ticket for loose rows whose tick has not come. Checkpoints hold this class by name. */
    public record Turn(Ticket ticket, long step) {}

    /**
     * A row, whose version is its stamp. Checkpoints hold this class by name.
     *
     * @param followedAt the commit time of its key's next change, or the end of time
     */
    public record Waiting(Item.Row row, long followedAt) {}

    private final ValueStateDescriptor<Waiting> descriptor =
            new ValueStateDescriptor<>("braid.steps.loose.v1", InferredTypes.of(Waiting.class));
    private final ValueState<Waiting> rows;
    private final BroadcastState<Long, Turn> stored;
    private final Transactions.Release release;

    /** By the version that their rows get. */
    private final NavigableMap<Long, Turn> turns = new TreeMap<>();

    Unassigned(StateInitializationContext context, Transactions.Release release) throws Exception {
        this.rows = context.getKeyedStateStore().getState(descriptor);
        this.stored = context.getOperatorStateStore()
                .getBroadcastState(
                        new MapStateDescriptor<>("braid.steps.turns.v1", Types.LONG, InferredTypes.of(Turn.class)));
        this.release = release;
        stored.immutableEntries().forEach(turn -> turns.put(turn.getKey(), turn.getValue()));
    }

    void row(Item.Row row) throws Exception {
        if (row.event().order() != ChangeEvent.WITHDRAWN) {
            rows.update(new Waiting(row, Times.END));
            return;
        }
        Waiting waiting = rows.value();
        if (waiting != null) {
            rows.update(new Waiting(waiting.row(), row.event().time()));
        }
    }

    void ticket(Ticket ticket, long step) throws Exception {
        turns.put(ticket.version(), new Turn(ticket, step));
        stored.put(ticket.version(), new Turn(ticket, step));
    }

    /** The first step that may yet get loose rows, or the end of time. */
    long firstUnfinished() {
        return turns.isEmpty() ? Times.END : turns.firstEntry().getValue().step();
    }

    void reach(long tick, KeyedStateBackend<String> backend) throws Exception {
        while (!turns.isEmpty() && turns.firstEntry().getValue().ticket().tick() <= tick) {
            Turn turn = turns.pollFirstEntry().getValue();
            stored.remove(turn.ticket().version());
            backend.applyToAllKeys(
                    VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor, (key, state) -> {
                        Waiting waiting = state.value();
                        ChangeEvent event = waiting.row().event();
                        Ticket ticket = turn.ticket();
                        if (ticket.earliest() == Times.START
                                ? event.version() <= ticket.time()
                                : event.time() <= ticket.earliest()) {
                            state.clear();
                            release(waiting, turn);
                        }
                    });
        }
    }

    /** The row is dropped unless the change that follows it is later than every transaction before the turn. */
    private void release(Waiting waiting, Turn turn) {
        Item.Row row = waiting.row();
        if (waiting.followedAt() > turn.ticket().position()) {
            release.emit(
                    new Item.Row(row.topic(), row.event().asChange()),
                    turn.ticket().version() + 1,
                    turn.step());
        }
    }
}

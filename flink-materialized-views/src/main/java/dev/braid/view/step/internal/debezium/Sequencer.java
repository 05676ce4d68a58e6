package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.table.Change;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Drops redelivered markers, and numbers the rows of the others in commit order. It is one subtask. */
public final class Sequencer extends KeyedProcessFunction<Integer, Item.Marker, Ticket> {
    private static final long serialVersionUID = 1L;

    /** How many ids are remembered where markers have no position. Debezium repeats about a minute's worth. */
    private static final long REMEMBERED = 1_000_000;

    /** How far commit times may stray from commit order. */
    private static final long SKEW_MILLIS = 60_000;

    /**
     * The latest position and commit time, and the counts so far. Checkpoints hold this class by name.
     *
     * @param earliest see {@link Ticket#earliest}
     */
    public record Place(long position, long time, long markers, long rows, long earliest) {}

    private transient ValueState<Place> place;
    private transient MapState<String, Boolean> seen;
    private transient MapState<Long, String> ring;

    @Override
    public void open(OpenContext context) {
        RuntimeContext runtime = getRuntimeContext();
        place = runtime.getState(new ValueStateDescriptor<>("braid.steps.place.v1", TypeInformation.of(Place.class)));
        seen = runtime.getMapState(new MapStateDescriptor<>("braid.steps.seen.v1", Types.STRING, Types.BOOLEAN));
        ring = runtime.getMapState(new MapStateDescriptor<>("braid.steps.ring.v1", Types.LONG, Types.STRING));
    }

    @Override
    public void processElement(Item.Marker marker, Context context, Collector<Ticket> out) throws Exception {
        boolean positioned = marker.position() != Change.NO_VERSION;
        Place last = place.value();
        if (last == null) {
            // Only PostgreSQL, whose markers have positions, dates a row by its commit.
            long earliest = positioned ? Times.minus(marker.time(), SKEW_MILLIS) : Times.START;
            last = new Place(Change.NO_VERSION, marker.time(), 0, 0, earliest);
        }
        if (positioned ? isBehind(marker, last) : isRemembered(marker.transaction(), last.markers())) {
            return;
        }
        place.update(new Place(
                marker.position(),
                Math.max(marker.time(), last.time()),
                last.markers() + 1,
                last.rows() + marker.allRows(),
                last.earliest()));
        if (marker.rows() > 0) {
            out.collect(new Ticket(marker.transaction(), marker.rows(), last.rows(), marker.time(), last.earliest()));
        }
    }

    private static boolean isBehind(Item.Marker marker, Place last) {
        if (marker.position() < last.position() && marker.time() > Times.plus(last.time(), SKEW_MILLIS)) {
            throw new InputException(
                    "transaction " + marker.transaction() + " commits later than those before it, at an"
                            + " earlier log position, so the database was replaced; take a new snapshot into new"
                            + " topics");
        }
        return marker.position() <= last.position() && marker.time() <= last.time();
    }

    private boolean isRemembered(String transaction, long count) throws Exception {
        if (seen.contains(transaction)) {
            return true;
        }
        if (count >= REMEMBERED) {
            seen.remove(ring.get(count % REMEMBERED));
        }
        ring.put(count % REMEMBERED, transaction);
        seen.put(transaction, true);
        return false;
    }
}

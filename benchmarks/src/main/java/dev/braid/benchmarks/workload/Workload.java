package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.Feed;
import dev.braid.benchmarks.job.DefaultTaskManager;
import dev.braid.benchmarks.job.JobSpec;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.engine.EngineOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * One input and one join, on several engines.
 *
 * @param stateOf the workload whose filled state the timed runs start from: this one, unless it is a variant
 * @param fill the event time after which state has reached its size and rows are expiring
 * @param waitsForWatermark whether some results come out only when the watermark passes
 * @param peer the fastest of the stock engines on the Flink that Braid is built with
 */
public record Workload(
        String name,
        String stateOf,
        SerializableSupplier<Feed> feed,
        Duration fill,
        MemorySize managedMemory,
        boolean waitsForWatermark,
        Map<Engine, JoinWiring> joins,
        Engine peer,
        Mode mode) {
    /** Braid takes this from the heap, so a peer gets as much more managed memory. */
    private static final MemorySize BRAIDS_CACHES = new MemorySize(
            (long) (DefaultTaskManager.TASK_HEAP.getBytes() * EngineOptions.HEAP_FRACTION.defaultValue()));

    Workload(
            String name,
            SerializableSupplier<Feed> feed,
            Duration fill,
            MemorySize managedMemory,
            boolean waitsForWatermark,
            Map<Engine, JoinWiring> joins,
            Engine peer,
            Mode mode) {
        this(name, name, feed, fill, managedMemory, waitsForWatermark, joins, peer, mode);
    }

    /** A variant that is timed in another way, from the same filled state. */
    Workload timedAs(String suffix, Mode other) {
        return new Workload(name + suffix, stateOf, feed, fill, managedMemory, waitsForWatermark, joins, peer, other);
    }

    /** A variant that times the first part of the fill. */
    Workload load(Duration length) {
        return new Workload(name + "-load", feed, length, managedMemory, waitsForWatermark, joins, peer, Mode.LOAD);
    }

    /** A variant on Braid alone, which reads from RocksDB whatever its cache does not hold. */
    Workload withoutSpill() {
        Map<Engine, JoinWiring> alone = Map.of(Engine.BRAID, BraidJoins.withoutSpill(wiring(Engine.BRAID)));
        return new Workload(
                name + "-no-spill", stateOf, feed, fill, managedMemory, waitsForWatermark, alone, peer, mode);
    }

    public boolean runsOn(Engine engine) {
        return switch (engine) {
            case FLOOR -> joins.containsKey(peer) && mode.kind() != Mode.Kind.UNTIMED;
            case NEWEST -> joins.containsKey(peer);
            default -> joins.containsKey(engine);
        };
    }

    public boolean needsFill(Engine engine) {
        return engine != Engine.FLOOR && mode.kind() != Mode.Kind.LOAD;
    }

    /** Sizes are cheap to compare, so a workload that is not timed has every stock engine for a peer. */
    public List<Engine> peers() {
        return mode.kind() == Mode.Kind.UNTIMED
                ? joins.keySet().stream().filter(Engine::isPeer).sorted().toList()
                : List.of(peer);
    }

    public JobSpec job(Engine engine, int parallelism) {
        MemorySize managed = engine.isPeer() ? managedMemory.add(BRAIDS_CACHES) : managedMemory;
        return new JobSpec(feed, wiring(engine), managed, parallelism);
    }

    private JoinWiring wiring(Engine engine) {
        return engine == Engine.FLOOR
                ? StockJoins.floor()
                : Objects.requireNonNull(joins.get(engine == Engine.NEWEST ? peer : engine));
    }
}

package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.Feed;
import dev.braid.benchmarks.job.DefaultTaskManager;
import dev.braid.benchmarks.job.JobSpec;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.engine.EngineOptions;
import java.time.Duration;
import java.util.EnumMap;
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
 * @param sameJobs for some engines, an earlier workload whose peer is the very same job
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
        Mode mode,
        Map<Engine, Workload> sameJobs) {
    /** Braid takes this from the heap, so a peer gets as much more managed memory. */
    private static final MemorySize BRAIDS_CACHES = new MemorySize(
            (long) (DefaultTaskManager.TASK_HEAP.getBytes() * EngineOptions.HEAP_FRACTION.defaultValue()));

    /** The workload and the engine under whose names a job is filled and timed. */
    public record Original(Workload workload, Engine engine) {}

    Workload(
            String name,
            SerializableSupplier<Feed> feed,
            Duration fill,
            MemorySize managedMemory,
            boolean waitsForWatermark,
            Map<Engine, JoinWiring> joins,
            Engine peer,
            Mode mode) {
        this(name, name, feed, fill, managedMemory, waitsForWatermark, joins, peer, mode, Map.of());
    }

    /** A variant that is timed in another way, from the same filled state. */
    Workload timedAs(String suffix, Mode other) {
        return new Workload(
                name + suffix, stateOf, feed, fill, managedMemory, waitsForWatermark, joins, peer, other, Map.of());
    }

    /** A variant that times the first part of the fill. */
    Workload load(Duration length) {
        return new Workload(name + "-load", feed, length, managedMemory, waitsForWatermark, joins, peer, Mode.LOAD);
    }

    /** A variant on Braid alone, which reads from RocksDB whatever its cache does not hold. */
    Workload withoutSpill() {
        Map<Engine, JoinWiring> alone = Map.of(Engine.BRAID, BraidApiJoins.withoutSpill(wiring(Engine.BRAID)));
        return new Workload(
                name + "-no-spill", stateOf, feed, fill, managedMemory, waitsForWatermark, alone, peer, mode, Map.of());
    }

    /**
     * A variant on the same input, whose own peer is this workload's.
     *
     * @param shared the one of the variant's engines that stands for this workload's peer
     */
    Workload sharingPeer(String variant, Map<Engine, JoinWiring> others, Engine shared) {
        Map<Engine, JoinWiring> all = new EnumMap<>(others);
        all.put(shared, wiring(peer));
        return new Workload(
                variant,
                variant,
                feed,
                fill,
                managedMemory,
                waitsForWatermark,
                all,
                shared,
                mode,
                Map.of(shared, this));
    }

    public Original original(Engine engine) {
        Workload earlier = sameJobs.get(engine);
        return earlier == null ? new Original(this, engine) : new Original(earlier, earlier.peer);
    }

    /** Whether every engine runs the same Flink SQL, which on Braid's side has its joins replaced. */
    public boolean isFlinkSql() {
        return joins.containsKey(Engine.SQL_MINI_BATCH);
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

    /**
     * Flink SQL is compared both with and without mini-batches. Sizes are cheap to compare, so a workload that is not
     * timed has every stock engine for a peer too.
     */
    public List<Engine> peers() {
        return isFlinkSql() || mode.kind() == Mode.Kind.UNTIMED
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

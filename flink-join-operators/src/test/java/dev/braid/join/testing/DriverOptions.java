package dev.braid.join.testing;

import java.util.OptionalLong;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;

/** How a driver runs its job. Immutable: each method returns a changed copy. */
public final class DriverOptions {
    private final Configuration configuration;
    private final boolean restoresBetweenInputs;
    private final OptionalLong seed;

    private DriverOptions(Configuration configuration, boolean restoresBetweenInputs, OptionalLong seed) {
        this.configuration = configuration;
        this.restoresBetweenInputs = restoresBetweenInputs;
        this.seed = seed;
    }

    /** One subtask on the heap backend, delivery in a fixed order, and a restore between every two inputs. */
    public static DriverOptions defaults() {
        return new DriverOptions(new Configuration(), true, OptionalLong.empty())
                .parallelism(1)
                .onHeap();
    }

    /** Adds to the job's configuration. */
    public DriverOptions with(Configuration more) {
        Configuration merged = new Configuration(configuration);
        merged.addAll(more);
        return new DriverOptions(merged, restoresBetweenInputs, seed);
    }

    /** Sets one option of the job's configuration. */
    public <T> DriverOptions set(ConfigOption<T> option, T value) {
        return with(new Configuration().set(option, value));
    }

    /** The parallelism of operators that do not set their own. */
    public DriverOptions parallelism(int parallelism) {
        if (parallelism < 1) {
            throw new IllegalArgumentException("parallelism must be at least 1, but is " + parallelism);
        }
        return set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }

    public DriverOptions onHeap() {
        return set(StateBackendOptions.STATE_BACKEND, "hashmap");
    }

    /** Each restore then opens a database for each keyed subtask, which is far slower than on the heap. */
    public DriverOptions onRocksDb() {
        return set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    }

    /** With reuse, each row overwrites the object of the row before it, so an operator that keeps one shows. */
    public DriverOptions objectReuse(boolean reuse) {
        return set(PipelineOptions.OBJECT_REUSE, reuse);
    }

    /**
     * Whether the job is checkpointed, killed and restored between every two inputs. Each input's watermark and
     * idleness are then sent again, so only what an operator failed to put in its state changes the results.
     */
    public DriverOptions restoreBetweenInputs(boolean restore) {
        return new DriverOptions(configuration, restore, seed);
    }

    /** Picks the next channel or mailbox at random, the same way for the same seed. Each channel keeps its order. */
    public DriverOptions interleaved(long seed) {
        return new DriverOptions(configuration, restoresBetweenInputs, OptionalLong.of(seed));
    }

    Configuration configuration() {
        return new Configuration(configuration);
    }

    boolean restoresBetweenInputs() {
        return restoresBetweenInputs;
    }

    OptionalLong seed() {
        return seed;
    }
}

package dev.braid.join.testing;

import java.util.OptionalLong;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;

/**
 * How a {@link JoinDriver} or a {@link PipelineDriver} runs its job. Start from {@link #defaults()}. It is immutable,
 * and each method returns a changed copy.
 */
public final class DriverOptions {
    private final Configuration configuration;
    private final boolean restoresBetweenInputs;
    private final OptionalLong seed;

    private DriverOptions(Configuration configuration, boolean restoresBetweenInputs, OptionalLong seed) {
        this.configuration = configuration;
        this.restoresBetweenInputs = restoresBetweenInputs;
        this.seed = seed;
    }

    /**
     * {@return options for one subtask on the heap backend, with delivery in a fixed order and a restore between every
     * two inputs}
     */
    public static DriverOptions defaults() {
        return new DriverOptions(new Configuration(), true, OptionalLong.empty())
                .parallelism(1)
                .onHeap();
    }

    /**
     * Adds Flink or Braid options to the job's configuration, in place of any earlier values of them.
     *
     * @param more the options to add
     * @return a copy with this change
     */
    public DriverOptions with(Configuration more) {
        Configuration merged = new Configuration(configuration);
        merged.addAll(more);
        return new DriverOptions(merged, restoresBetweenInputs, seed);
    }

    /**
     * Sets one Flink or Braid option of the job's configuration.
     *
     * @param option the option
     * @param value its value
     * @param <T> the option's type
     * @return a copy with this change
     */
    public <T> DriverOptions set(ConfigOption<T> option, T value) {
        return with(new Configuration().set(option, value));
    }

    /**
     * Sets the parallelism of operators that do not set their own. The default is 1.
     *
     * @param parallelism the number of subtasks
     * @return a copy with this change
     * @throws IllegalArgumentException if it is not positive
     */
    public DriverOptions parallelism(int parallelism) {
        if (parallelism < 1) {
            throw new IllegalArgumentException("parallelism must be at least 1, but is " + parallelism);
        }
        return set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }

    /**
     * Keeps the job's state in Flink's heap backend, which is the default.
     *
     * @return a copy with this change
     */
    public DriverOptions onHeap() {
        return set(StateBackendOptions.STATE_BACKEND, "hashmap");
    }

    /**
     * Keeps the job's state in RocksDB. Each restore then opens a database for each keyed subtask, which is far slower
     * than on the heap.
     *
     * @return a copy with this change
     */
    public DriverOptions onRocksDb() {
        return set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    }

    /**
     * Sets whether each row overwrites the object of the row before it, which shows up an operator that keeps such an
     * object. It is off by default.
     *
     * @param reuse true to reuse objects
     * @return a copy with this change
     */
    public DriverOptions objectReuse(boolean reuse) {
        return set(PipelineOptions.OBJECT_REUSE, reuse);
    }

    /**
     * Sets whether the job is checkpointed, killed and restored between every two inputs. It is on by default. Each
     * input's watermark and idleness are then sent again, so the results change only if an operator has failed to put
     * something in its state.
     *
     * @param restore false to keep the job running, which is faster
     * @return a copy with this change
     */
    public DriverOptions restoreBetweenInputs(boolean restore) {
        return new DriverOptions(configuration, restore, seed);
    }

    /**
     * Lets channels and mailboxes take their turns at random, while each channel keeps its own order. By default they
     * go in a fixed order.
     *
     * @param seed the same seed gives the same turns
     * @return a copy with this change
     */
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

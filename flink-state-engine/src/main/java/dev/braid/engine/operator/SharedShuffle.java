package dev.braid.engine.operator;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.JoinKeySelector;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.keys.KeyTypeInfo;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.jspecify.annotations.Nullable;

/**
 * The results of one of Braid's operators, for a next one that may have the same key. If it has, each row is in the
 * right subtask already, and {@link OperatorBuilder#input} takes it from there without a shuffle. Both operators keep
 * their state by the same key groups, so this stays true when they are rescaled together.
 */
public final class SharedShuffle<T> extends DataStream<T> {
    private boolean sameKey;

    public SharedShuffle(DataStream<T> results) {
        super(results.getExecutionEnvironment(), results.getTransformation());
    }

    /** Says that the reader gives each result the key of the first-input row that it was made from. */
    public void declareSameKey() {
        sameKey = true;
    }

    /** The selector alone does not settle it: the writer may not have shuffled, or may write keys as another type. */
    boolean isPartitionedBy(KeySelector<?, Key> keys, KeyTypeInfo keyType) {
        return sameKey
                && keys instanceof JoinKeySelector<?>
                && getTransformation() instanceof KeyedMultipleInputTransformation<?> writer
                && writer.getStateKeyType().equals(keyType)
                && isUsersKey(writer.getStateKeySelectors().get(0));
    }

    private static boolean isUsersKey(KeySelector<?, ?> keys) {
        return keys instanceof JoinKeySelector<?> || keys instanceof LocalKeys<?>;
    }

    /**
     * The keys of rows that came without a shuffle. A cluster can change one operator's parallelism after the job is
     * built, so each key is checked. It travels with the operator's logic, and a subtask has one copy for both.
     */
    static final class LocalKeys<T> implements KeySelector<T, Key> {
        private static final long serialVersionUID = 1L;

        private final String uid;
        private final KeySelector<T, Key> keys;
        private transient @Nullable KeyGroups groups;
        private transient int nullSpread;

        LocalKeys(String uid, KeySelector<T, Key> keys) {
            this.uid = uid;
            this.keys = keys;
        }

        <O> OperatorLogic.Factory<O> openedWith(OperatorLogic.Factory<O> factory) {
            return context -> {
                OperatorLogic logic = factory.create(context);
                open(context.storage().groups(), context.time());
                return logic;
            };
        }

        /**
         * A row with a null key may have waited upstream in any group of this subtask, and a rescale can bring together
         * groups of different closed times. It goes to the group that is furthest behind, where it cannot be late.
         */
        private void open(KeyGroups owned, ClosedTime time) {
            int behind = 0;
            for (int group = 1; group < owned.count(); group++) {
                if (time.through(group) < time.through(behind)) {
                    behind = group;
                }
            }
            groups = owned;
            nullSpread = owned.anchor(behind, 0).hashCode();
        }

        @Override
        public Key getKey(T row) throws Exception {
            Key key = keys.getKey(row);
            if (groups == null) {
                return key;
            } else if (key.isNull()) {
                return Key.ofNull(nullSpread);
            } else if (!groups.owns(key)) {
                throw new JobStoppedException("\"" + uid + "\" shares a shuffle with the join before it, and got a row"
                        + " whose key belongs to another subtask. The row is " + JobStoppedException.quote(row)
                        + ". Give both joins the same parallelism and maximum parallelism, and a selector whose key"
                        + " follows from the row alone. Or give each join a key selector of its own, so that each"
                        + " has its own shuffle");
            }
            return key;
        }
    }
}

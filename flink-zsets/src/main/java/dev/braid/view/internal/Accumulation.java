package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * How one aggregate follows a group's rows: in an accumulator {@code A}, and perhaps in values that it keeps sorted.
 * Within a step, changes come in any order.
 */
public interface Accumulation<T, A, R> extends Serializable {
    /** Stored, so that a restore can refuse the state of another aggregate. */
    String kind();

    TypeInformation<A> accumulatorType();

    /** The type of what it gives to {@link GroupValues#add}. */
    default TypeInformation<?> valueType() {
        return Types.BOOLEAN;
    }

    /** The same aggregate of rows that are never retracted, for which it may need to keep less. */
    default Accumulation<T, A, R> ofInserts() {
        return this;
    }

    void open(OperatorContext<?> context) throws Exception;

    A empty();

    A add(A accumulator, T row, long weight, GroupValues values) throws Exception;

    /** Whether it can {@link #merge}, given that rows are never retracted. */
    boolean merges();

    /** Adds the rows of another group. The caller removes that group's values afterwards. */
    A merge(A accumulator, GroupValues values, A other, GroupValues othersValues) throws Exception;

    @Nullable
    R result(A accumulator, GroupValues values) throws Exception;
}

package dev.braid.engine.operator;

import dev.braid.engine.FlinkRelease;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;

/** An operator that joins the chain of its input. Flink 2 does that by default, and 1.20 starts a new task. */
public abstract class ChainedOperator<O> extends AbstractStreamOperator<O> {
    private static final long serialVersionUID = 1L;

    protected ChainedOperator() {
        if (FlinkRelease.IS_1_20) {
            try {
                AbstractStreamOperator.class
                        .getMethod("setChainingStrategy", ChainingStrategy.class)
                        .invoke(this, ChainingStrategy.ALWAYS);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Flink 1.20 has no setChainingStrategy", e);
            }
        }
    }
}

package dev.braid.join.internal.enrich;

import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.JoinSide;
import dev.braid.table.spi.FoldRules;
import dev.braid.ttl.Retention;
import dev.braid.engine.keys.Key;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;

/** What the builder of a temporal or a lookup join hands to its logic. */
public record EnrichmentPlan<F, V, O>(
        JoinSide<F> facts,
        KeySelector<F, Key> keys,
        TypeInformation<?> keyType,
        TypeInformation<V> valueType,
        FoldRules rules,
        Retention rememberDeletes,
        Joining.Factory<F, V, O> joining,
        boolean emitsMisses,
        OnLate late)
        implements Serializable {
    /** The labels of the two inputs, which name their state and metrics. */
    public static final String FACT = "fact";

    public static final String TABLE = "table";
}

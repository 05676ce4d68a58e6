package dev.braid.table.spi;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.table.ChangelogTable;
import dev.braid.table.UnnamedTable;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;

/** Holds an operation back until its uid and its value type are known. */
public final class PendingTable<K, V> implements UnnamedTable<K, V> {
    private final String kind;
    private final BiFunction<String, TypeInformation<V>, ChangeFeedTable<K, V>> wiring;
    private TypeInformation<V> type;

    public PendingTable(
            String kind,
            TypeInformation<V> inferred,
            BiFunction<String, TypeInformation<V>, ChangeFeedTable<K, V>> wiring) {
        this.kind = kind;
        this.type = inferred;
        this.wiring = wiring;
    }

    @Override
    public UnnamedTable<K, V> returns(TypeInformation<V> valueType) {
        type = Objects.requireNonNull(valueType, "valueType");
        return this;
    }

    @Override
    public ChangelogTable<K, V> uid(String id) {
        if (type instanceof MissingTypeInfo missing) {
            throw new InvalidTypesException(
                    "The type of the values of " + kind + " \"" + id + "\" cannot be inferred; state it with"
                            + " returns(type) before uid(…)",
                    missing.getTypeException());
        }
        return wiring.apply(OperatorBuilder.requireUid(id, kind), type);
    }
}

package dev.braid.engine.operator;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeySource;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Gathers how each input of an operator makes its keys, and has the {@link KeyAudit} check restored state by that. */
final class InputKeys {
    private final TypeInformation<?> keyType;
    private final Map<String, KeySource> sources = new LinkedHashMap<>();

    InputKeys(TypeInformation<?> keyType) {
        this.keyType = keyType;
    }

    /** An input whose keys are not a user's, such as a hash of its rows, is left out. */
    void add(String label, DataStream<?> stream, @Nullable KeySelector<?, Key> keys) {
        if (keys instanceof KeySource source) {
            sources.put(label, source);
        } else if (stream.getType() instanceof KeySource.Carrier carrier) {
            KeyCodec<?> codec = KeyCodec.of(keyType, stream.getExecutionEnvironment());
            sources.put(label, new Carried<>(codec, carrier.keyOfRow()));
        }
    }

    void add(String label, KeySource source) {
        sources.put(label, source);
    }

    <O> OperatorLogic.Factory<O> checkedOnRestore(OperatorLogic.Factory<O> factory) {
        Map<String, KeySource> inputs = new LinkedHashMap<>(sources);
        return context -> {
            OperatorLogic logic = factory.create(context);
            context.storage().audit().run(context.uid(), inputs);
            return logic;
        };
    }

    private record Carried<V>(KeyCodec<?> codec, @Nullable KeySelector<V, Key> selector) implements KeySource {
        @Override
        @SuppressWarnings("unchecked") // The operator stores the rows of the carrier's type.
        public @Nullable Key keyOfStored(Object row) throws Exception {
            return selector == null ? null : selector.getKey((V) row);
        }
    }
}

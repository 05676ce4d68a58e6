package dev.braid.join.spi;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.internal.host.PlainFunctionLogic;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;

/** The logic of {@code CoProcessJoin}, for an operator that another module builds. */
public final class PlainFunctions {
    private PlainFunctions() {}

    /** Opens the function, with its keyed state and timers in the engine. */
    public static <K, L, R, O> OperatorLogic open(
            OperatorContext<O> context, KeyedCoProcessFunction<K, L, R, O> function, TypeInformation<K> keyType)
            throws Exception {
        return new PlainFunctionLogic<>(context, function, keyType);
    }
}

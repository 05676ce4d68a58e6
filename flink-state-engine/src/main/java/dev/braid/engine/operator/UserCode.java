package dev.braid.engine.operator;

import dev.braid.engine.types.InferredTypes;
import java.io.NotSerializableException;
import java.util.Objects;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.ClosureCleaner;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.ExceptionUtils;

/** Checks on the functions that users hand to a builder, made at the call that takes them. */
public final class UserCode {
    private UserCode() {}

    /** Cleans the function's closure as Flink does, and fails with its role if it cannot travel to the cluster. */
    public static <F> F shippable(F function, String role, DataStream<?> stream) {
        Objects.requireNonNull(function, role);
        ExecutionConfig config = stream.getExecutionEnvironment().getConfig();
        try {
            ClosureCleaner.clean(function, config.getClosureCleanerLevel(), true);
            ClosureCleaner.ensureSerializable(function);
            return function;
        } catch (InvalidProgramException e) {
            throw notSerializable(role, e);
        }
    }

    /** Fails if a record of functions cannot travel to the cluster. Flink's cleaner cannot set a record's fields. */
    public static void requireSerializable(Object functions, String role) {
        try {
            ClosureCleaner.ensureSerializable(functions);
        } catch (InvalidProgramException e) {
            throw notSerializable(role, e);
        }
    }

    private static InvalidProgramException notSerializable(String role, InvalidProgramException e) {
        String culprit = ExceptionUtils.findThrowable(e, NotSerializableException.class)
                .map(cause -> " because it holds a " + cause.getMessage())
                .orElse("");
        return new InvalidProgramException(
                "The " + role + " cannot be serialized" + culprit + ". Capture only serializable values, or create"
                        + " the object in the open() of a rich function",
                e);
    }

    /** Infers the type of a key, or names the way to state it. */
    public static <T, K> TypeInformation<K> keyType(
            KeySelector<T, K> selector, TypeInformation<T> rows, String remedy) {
        try {
            return InferredTypes.portable(TypeExtractor.getKeySelectorTypes(selector, rows));
        } catch (InvalidTypesException e) {
            throw new InvalidTypesException("The type of the key cannot be inferred; state it with " + remedy, e);
        }
    }
}

package dev.braid.engine.types;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Type information for a class of Braid's that wraps users' types, and that Flink treats as one field. */
public abstract class OpaqueTypeInfo<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1L;

    private final Class<?> type;
    private final List<TypeInformation<?>> parameters;

    protected OpaqueTypeInfo(Class<?> type, TypeInformation<?>... parameters) {
        this.type = type;
        this.parameters = List.of(parameters);
    }

    /** Flink 1.20 still calls this form, which Flink 2 has removed. */
    public final TypeSerializer<T> createSerializer(ExecutionConfig config) {
        return createSerializer(config.getSerializerConfig());
    }

    @Override
    public final boolean isBasicType() {
        return false;
    }

    @Override
    public final boolean isTupleType() {
        return false;
    }

    @Override
    public final int getArity() {
        return 1;
    }

    @Override
    public final int getTotalFields() {
        return 1;
    }

    @Override
    @SuppressWarnings("unchecked") // A class literal cannot carry type arguments.
    public final Class<T> getTypeClass() {
        return (Class<T>) type;
    }

    @Override
    public final boolean isKeyType() {
        return false;
    }

    @Override
    public final boolean canEqual(Object other) {
        return getClass().isInstance(other);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof OpaqueTypeInfo<?> that && type == that.type && parameters.equals(that.parameters);
    }

    @Override
    public final int hashCode() {
        return 31 * type.getName().hashCode() + parameters.hashCode();
    }

    @Override
    public final String toString() {
        return parameters.stream()
                .map(Object::toString)
                .collect(Collectors.joining(", ", type.getSimpleName() + "<", ">"));
    }
}

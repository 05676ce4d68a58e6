package dev.braid.engine.types;

import dev.braid.engine.FlinkRelease;
import java.lang.reflect.ParameterizedType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;

/**
 * The types that Braid infers from a class or a function, made the same on every version of Flink. Flink 1.20 gives a
 * list or a map in a POJO to Kryo, which fails on records and writes what Flink 2 cannot read. Here such a field gets
 * the serializer that Flink 2 would choose.
 */
public final class InferredTypes {
    private InferredTypes() {}

    public static <T> TypeInformation<T> of(Class<T> type) {
        return portable(TypeInformation.of(type));
    }

    /** Only for a type that Flink has inferred for Braid. One that the user has stated is left as it is. */
    public static <T> TypeInformation<T> portable(TypeInformation<T> inferred) {
        return FlinkRelease.IS_1_20 ? rebuilt(inferred, Set.of()) : inferred;
    }

    @SuppressWarnings("unchecked") // Each branch rebuilds the type that it was given.
    private static <T> TypeInformation<T> rebuilt(TypeInformation<T> type, Set<Class<?>> enclosing) {
        if (type instanceof PojoTypeInfo<T> pojo && type.getClass() == PojoTypeInfo.class) {
            Set<Class<?>> inside = new HashSet<>(enclosing);
            inside.add(pojo.getTypeClass());
            return new PojoTypeInfo<>(
                    pojo.getTypeClass(),
                    IntStream.range(0, pojo.getArity())
                            .mapToObj(pojo::getPojoFieldAt)
                            .map(field -> new PojoField(field.getField(), typeOf(field, inside)))
                            .toList());
        } else if (type instanceof TupleTypeInfo<?> tuple && type.getClass() == TupleTypeInfo.class) {
            return (TypeInformation<T>) new TupleTypeInfo<>(
                    tuple.getTypeClass(),
                    IntStream.range(0, tuple.getArity())
                            .mapToObj(field -> rebuilt(tuple.getTypeAt(field), enclosing))
                            .toArray(TypeInformation<?>[]::new));
        }
        return type;
    }

    /** Flink 2's rule: the field's type is an interface, and its arguments are classes. */
    private static TypeInformation<?> typeOf(PojoField field, Set<Class<?>> enclosing) {
        TypeInformation<?> type = field.getTypeInformation();
        if (!(type instanceof GenericTypeInfo<?>)
                || !(field.getField().getGenericType() instanceof ParameterizedType declared)
                || !Stream.of(declared.getActualTypeArguments())
                        .allMatch(argument -> argument instanceof Class<?> known && !enclosing.contains(known))) {
            return rebuilt(type, enclosing);
        }
        List<? extends TypeInformation<?>> arguments = Stream.of(declared.getActualTypeArguments())
                .map(argument -> rebuilt(TypeInformation.of((Class<?>) argument), enclosing))
                .toList();
        if (type.getTypeClass() == Map.class) {
            return new CollectionTypes.OfMap<>(arguments.get(0), arguments.get(1));
        }
        return type.getTypeClass().isAssignableFrom(List.class) ? new CollectionTypes.OfList<>(arguments.get(0)) : type;
    }
}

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
import org.apache.flink.api.common.typeinfo.Types;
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
    private static final List<TypeInformation<?>> LOCAL_TIMES =
            List.of(Types.LOCAL_DATE, Types.LOCAL_TIME, Types.LOCAL_DATE_TIME);

    private InferredTypes() {}

    public static <T> TypeInformation<T> of(Class<T> type) {
        return portable(TypeInformation.of(type));
    }

    /** Only for a type that Flink has inferred for Braid. One that the user has stated is left as it is. */
    public static <T> TypeInformation<T> portable(TypeInformation<T> inferred) {
        return FlinkRelease.IS_1_20 ? new Rebuilder(false, Set.of()).rebuild(inferred) : inferred;
    }

    /** Nested local dates and times leave Kryo too. Braid cannot do that unasked, as stored state has them in Kryo. */
    public static <T> TypeInformation<T> withoutKryo(Class<T> type) {
        return new Rebuilder(true, Set.of()).rebuild(TypeInformation.of(type));
    }

    /** Flink's own type if this is a local date or time, which Flink leaves to Kryo; or else the same type. */
    @SuppressWarnings("unchecked") // It is the type of this very class.
    public static <T> TypeInformation<T> localTime(TypeInformation<T> type) {
        return (TypeInformation<T>) LOCAL_TIMES.stream()
                .filter(local -> local.getTypeClass() == type.getTypeClass())
                .findAny()
                .orElse(type);
    }

    /** A class that encloses itself through a collection is left to Kryo there. */
    private record Rebuilder(boolean localTimes, Set<Class<?>> enclosing) {
        @SuppressWarnings("unchecked") // Each branch rebuilds the type that it was given.
        <T> TypeInformation<T> rebuild(TypeInformation<T> type) {
            if (type instanceof PojoTypeInfo<T> pojo && type.getClass() == PojoTypeInfo.class) {
                Set<Class<?>> inside = new HashSet<>(enclosing);
                inside.add(pojo.getTypeClass());
                Rebuilder fields = new Rebuilder(localTimes, inside);
                return new PojoTypeInfo<>(
                        pojo.getTypeClass(),
                        IntStream.range(0, pojo.getArity())
                                .mapToObj(pojo::getPojoFieldAt)
                                .map(field -> new PojoField(field.getField(), fields.typeOf(field)))
                                .toList());
            } else if (type instanceof TupleTypeInfo<?> tuple && type.getClass() == TupleTypeInfo.class) {
                return (TypeInformation<T>) new TupleTypeInfo<>(
                        tuple.getTypeClass(),
                        IntStream.range(0, tuple.getArity())
                                .mapToObj(field -> rebuild(tuple.getTypeAt(field)))
                                .toArray(TypeInformation<?>[]::new));
            }
            return localTimes ? localTime(type) : type;
        }

        /** Flink 2's rule for a collection: the field's type is an interface, and its arguments are classes. */
        private TypeInformation<?> typeOf(PojoField field) {
            TypeInformation<?> type = field.getTypeInformation();
            boolean isKryo = type instanceof GenericTypeInfo<?>;
            boolean isOfFlink2 = type.getClass().getSimpleName().matches("Nullable(List|Map)TypeInfo");
            if (!(isKryo || isOfFlink2)
                    || !(field.getField().getGenericType() instanceof ParameterizedType declared)
                    || !Stream.of(declared.getActualTypeArguments())
                            .allMatch(argument -> argument instanceof Class<?> known && !enclosing.contains(known))) {
                return rebuild(type);
            }
            List<? extends TypeInformation<?>> inferred = Stream.of(declared.getActualTypeArguments())
                    .map(argument -> TypeInformation.of((Class<?>) argument))
                    .toList();
            List<? extends TypeInformation<?>> arguments =
                    inferred.stream().map(this::rebuild).toList();
            // Streams can be united only if their types are equal, so Flink's own stays where it will do.
            if (isOfFlink2 && arguments.equals(inferred)) {
                return type;
            } else if (type.getTypeClass() == Map.class) {
                return new CollectionTypes.OfMap<>(arguments.get(0), arguments.get(1));
            }
            return type.getTypeClass().isAssignableFrom(List.class)
                    ? new CollectionTypes.OfList<>(arguments.get(0))
                    : type;
        }
    }
}

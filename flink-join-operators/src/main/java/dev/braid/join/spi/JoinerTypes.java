package dev.braid.join.spi;

import dev.braid.engine.types.InferredTypes;
import dev.braid.join.Joiner;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.TypeExtractor;

/** Infers the type of a joiner's results. */
public final class JoinerTypes {
    private JoinerTypes() {}

    /** As in Flink, a type that cannot be inferred is an error only if the user goes on without stating it. */
    public static <L, R, O> TypeInformation<O> resultType(
            Joiner<L, R, O> joiner, TypeInformation<L> left, TypeInformation<R> right, String kind) {
        return InferredTypes.portable(TypeExtractor.getBinaryOperatorReturnType(
                joiner, Joiner.class, 0, 1, 2, TypeExtractor.NO_INDEX, left, right, "the joiner of the " + kind, true));
    }
}

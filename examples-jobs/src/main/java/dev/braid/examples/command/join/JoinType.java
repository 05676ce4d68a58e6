package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.join.Joiner;
import dev.braid.join.TimeBoundedJoin;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The values of {@code --type}. */
enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI;

    static final Joiner<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> PAIR = Tuple2::of;
    static final TypeInformation<Tuple2<JsonRecord, JsonRecord>> PAIR_TYPE =
            Types.TUPLE(JsonRecord.TYPE, JsonRecord.TYPE);

    /** The results of a join of this type, with null for a missing side. */
    DataStream<Tuple2<JsonRecord, JsonRecord>> of(TimeBoundedJoin<JsonRecord, JsonRecord, ?> join) {
        return switch (this) {
            case INNER -> join.inner(PAIR).returns(PAIR_TYPE).output();
            case LEFT -> join.left(PAIR).returns(PAIR_TYPE).output();
            case RIGHT -> join.right(PAIR).returns(PAIR_TYPE).output();
            case FULL -> join.full(PAIR).returns(PAIR_TYPE).output();
            case SEMI -> alone(join.semi().output());
            case ANTI -> alone(join.anti().output());
        };
    }

    private static DataStream<Tuple2<JsonRecord, JsonRecord>> alone(DataStream<JsonRecord> left) {
        return left.map(row -> Tuple2.<JsonRecord, JsonRecord>of(row, null), PAIR_TYPE)
                .uid("alone");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    static final class Converter implements ITypeConverter<JoinType> {
        @Override
        public JoinType convert(String text) {
            return Arrays.stream(values())
                    .filter(type -> type.name().equalsIgnoreCase(text))
                    .findAny()
                    .orElseThrow(() ->
                            new TypeConversionException("'" + text + "' is not one of " + Arrays.toString(values())));
        }
    }
}

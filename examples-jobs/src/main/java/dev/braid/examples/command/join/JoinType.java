package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import dev.braid.examples.command.run.Result;
import dev.braid.join.TimeBoundedJoin;
import java.util.Arrays;
import java.util.Locale;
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

    /** The results of a join of this type. */
    DataStream<Result> of(TimeBoundedJoin<JsonRecord, JsonRecord, ?> join, Inputs inputs) {
        DataStream<Tuple2<JsonRecord, JsonRecord>> pairs = switch (this) {
            case INNER -> inputs.output(join.inner(inputs.joiner()).returns(Pairs.TYPE));
            case LEFT -> inputs.output(join.left(inputs.joiner()).returns(Pairs.TYPE));
            case RIGHT -> inputs.output(join.right(inputs.joiner()).returns(Pairs.TYPE));
            case FULL -> inputs.output(join.full(inputs.joiner()).returns(Pairs.TYPE));
            case SEMI -> alone(inputs.output(join.semi()));
            case ANTI -> alone(inputs.output(join.anti()));
        };
        return ResultLines.of(pairs, inputs, this);
    }

    private static DataStream<Tuple2<JsonRecord, JsonRecord>> alone(DataStream<JsonRecord> left) {
        return left.map(row -> Tuple2.<JsonRecord, JsonRecord>of(row, null), Pairs.TYPE)
                .uid("alone");
    }

    /** The type that gives the same pairs when the sides are swapped. */
    JoinType mirrored() {
        return switch (this) {
            case LEFT -> RIGHT;
            case RIGHT -> LEFT;
            default -> this;
        };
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

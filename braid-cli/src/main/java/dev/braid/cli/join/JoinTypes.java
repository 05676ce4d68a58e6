package dev.braid.cli.join;

import dev.braid.cli.run.Result;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.TimeBoundedJoin;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of {@code --type}, and adds a join of each to the job. */
final class JoinTypes {
    private JoinTypes() {}

    /** The results of a join of this type. */
    static DataStream<Result> results(JoinType type, TimeBoundedJoin<JsonRecord, JsonRecord, ?> join, Inputs inputs) {
        DataStream<Tuple2<JsonRecord, JsonRecord>> pairs = switch (type) {
            case INNER -> inputs.output(join.inner(inputs.joiner()).returns(Pairs.TYPE));
            case LEFT -> inputs.output(join.left(inputs.joiner()).returns(Pairs.TYPE));
            case RIGHT -> inputs.output(join.right(inputs.joiner()).returns(Pairs.TYPE));
            case FULL -> inputs.output(join.full(inputs.joiner()).returns(Pairs.TYPE));
            case SEMI -> alone(inputs.output(join.semi()));
            case ANTI -> alone(inputs.output(join.anti()));
        };
        return ResultLines.of(pairs, inputs, type);
    }

    private static DataStream<Tuple2<JsonRecord, JsonRecord>> alone(DataStream<JsonRecord> left) {
        return left.map(row -> Tuple2.<JsonRecord, JsonRecord>of(row, null), Pairs.TYPE)
                .uid("alone");
    }

    /** The type that gives the same pairs when the sides are swapped. */
    static JoinType mirrored(JoinType type) {
        return switch (type) {
            case LEFT -> JoinType.RIGHT;
            case RIGHT -> JoinType.LEFT;
            default -> type;
        };
    }

    /** As the flag spells it. */
    static String text(JoinType type) {
        return type.name().toLowerCase(Locale.ROOT);
    }

    static final class Converter implements ITypeConverter<JoinType> {
        @Override
        public JoinType convert(String text) {
            return Arrays.stream(JoinType.values())
                    .filter(type -> type.name().equalsIgnoreCase(text))
                    .findAny()
                    .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of "
                            + Arrays.stream(JoinType.values())
                                    .map(JoinTypes::text)
                                    .toList()));
        }
    }
}

package dev.braid.cli.join;

import dev.braid.cli.run.Result;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinResult;
import dev.braid.join.JoinType;
import dev.braid.join.TimeBoundedJoin;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of {@code --type}, and adds a join of each to the job. */
final class JoinTypes {
    private JoinTypes() {}

    /** The results of a join of this type. With a margin, the line of each unmatched row also says why it is so. */
    static DataStream<Result> results(
            JoinType type, TimeBoundedJoin<JsonRecord, JsonRecord, ?> join, Inputs inputs, @Nullable Duration margin) {
        if (margin != null) {
            return explained(type, join.explain(margin), inputs);
        }
        DataStream<Tuple2<JsonRecord, JsonRecord>> pairs = switch (type) {
            case SEMI -> alone(inputs.output(join.semi()));
            case ANTI -> alone(inputs.output(join.anti()));
            default -> inputs.output(pairs(type, join, inputs));
        };
        return ResultLines.of(pairs, inputs, type);
    }

    private static JoinResult<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> pairs(
            JoinType type, TimeBoundedJoin<JsonRecord, JsonRecord, ?> join, Inputs inputs) {
        JoinResult<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> result = switch (type) {
            case INNER -> join.inner(inputs.joiner());
            case LEFT -> join.left(inputs.joiner());
            case RIGHT -> join.right(inputs.joiner());
            case FULL -> join.full(inputs.joiner());
            case SEMI, ANTI -> throw new IllegalArgumentException("A join of type " + type + " gives no pairs");
        };
        return result.returns(Pairs.TYPE);
    }

    /** Each unmatched row has one near miss, which is written in its place. */
    private static DataStream<Result> explained(
            JoinType type, TimeBoundedJoin<JsonRecord, JsonRecord, ?> join, Inputs inputs) {
        if (type == JoinType.ANTI) {
            JoinResult<JsonRecord, JsonRecord, JsonRecord> unmatched = join.anti();
            inputs.output(unmatched);
            return ExplainedLines.ofLeft(unmatched.nearMissesLeft(), inputs, type);
        }
        var result = pairs(type, join, inputs);
        var matched = inputs.output(result)
                .filter(pair -> pair.f0 != null && pair.f1 != null)
                .uid("matched");
        DataStream<Result> lines = ResultLines.of(matched, inputs, type);
        if (type.emitsUnmatchedLeft()) {
            lines = lines.union(ExplainedLines.ofLeft(result.nearMissesLeft(), inputs, type));
        }
        if (type.emitsUnmatchedRight()) {
            lines = lines.union(ExplainedLines.ofRight(result.nearMissesRight(), inputs, type));
        }
        return lines;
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

package dev.braid.join;

import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Null keys, composite keys, and keys that Flink's own keyBy refuses. */
public class JoinKeysTest {
    public record Route(String from, String to) {}

    @Test
    void nullKeysMatchNothingAndHoldNoState() {
        try (var inner = drive((l, r) -> interval(l, r, 0, 10).inner(Words::pair));
                var full = drive((l, r) -> interval(l, r, 0, 10).full(Words::pair))) {
            inner.left("null:a", 100).right("null:x", 100).expect();
            full.left("null:a", 100).right("null:x", 100).expect("(null:a,-)", "(-,null:x)");
            assertThat(inner.stateEntries()).isEmpty();
            assertThat(full.stateEntries()).isEmpty();
        }
    }

    @Test
    void nullKeysSpreadOverTheSubtasks() {
        try (var join =
                drive(STEADY.parallelism(4), (l, r) -> interval(l, r, 0, 10).anti())) {
            for (int row = 0; row < 400; row++) {
                join.left("null:" + row, 100);
            }
            assertThat(join.take()).hasSize(400);
            assertThat(join.pipeline().metric(UID, "braid.left.rowsIn"))
                    .hasSize(4)
                    .allMatch(rows -> rows > 40);
        }
    }

    @Test
    void aCompositeKeyWithANullPartMatchesNothing() {
        assertOnlyWholeKeysMatch(row -> Tuple2.of("k", Words.key(row)), Types.TUPLE(Types.STRING, Types.STRING));
        assertOnlyWholeKeysMatch(row -> Row.of("k", Words.key(row)), Types.ROW(Types.STRING, Types.STRING));
        assertOnlyWholeKeysMatch(row -> new Route("k", Words.key(row)), TypeInformation.of(Route.class));
    }

    @Test
    void enumsAndArraysAreKeysLikeAnyOther() {
        assertOnlyWholeKeysMatch(
                row -> Words.key(row) == null
                        ? null
                        : DayOfWeek.of(Words.key(row).length()),
                Types.ENUM(DayOfWeek.class));
        assertOnlyWholeKeysMatch(
                row -> Words.key(row) == null ? null : Words.key(row).chars().toArray(),
                TypeInformation.of(int[].class));
    }

    private static <K> void assertOnlyWholeKeysMatch(KeySelector<String, K> key, TypeInformation<K> type) {
        try (var join = drive(
                RESTORING.parallelism(2),
                (l, r) -> IntervalJoin.of(l, r)
                        .on(key, key, type)
                        .between(ms(0), ms(10))
                        .uid(UID)
                        .left(Words::pair))) {
            join.left("null:a", 100)
                    .left("b", 100)
                    .right("null:x", 100)
                    .right("y", 100)
                    .right("other:z", 100);
            join.expect("(null:a,-)", "(b,y)");
        }
    }
}

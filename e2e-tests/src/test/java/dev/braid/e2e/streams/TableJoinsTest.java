package dev.braid.e2e.streams;

import static dev.braid.e2e.streams.Write.left;
import static dev.braid.e2e.streams.Write.right;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.TableJoin;
import dev.braid.table.Change;
import dev.braid.table.UnnamedTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.KTable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every join of two tables that Kafka Streams has. A left value {@code a>k1} refers to the right key k1. */
class TableJoinsTest {
    enum Join {
        INNER,
        LEFT,
        FULL,
        FOREIGN_INNER,
        FOREIGN_LEFT
    }

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void theTablesAgreeAfterEveryRecord(Join join) {
        Random random = new Random(join.name().hashCode());
        Map<String, String> theirs = new HashMap<>();
        Map<String, String> ours = new HashMap<>();
        int changes = 0;
        try (var streams = streams(join);
                var braid = braid(join)) {
            for (int time = 0; time < 300; time++) {
                Write write = next(random, time);
                streams.write(write).take().forEach(record -> theirs.compute(record.key, (key, old) -> record.value));
                for (Change<String, String> change : braid.write(write).take()) {
                    ours.compute(change.key(), (key, old) -> change.isUpsert() ? change.value() : null);
                    changes++;
                }
                assertThat(ours).as("after %s", write).isEqualTo(theirs);
            }
        }
        assertThat(changes).isGreaterThan(100);
    }

    @Test
    void onlyKafkaStreamsRepeatsAResultThatHasNotChanged() {
        Write[] script = {left("k", "a", 1), right("k", "x", 2), right("k", "x", 3)};
        try (var streams = streams(Join.INNER);
                var braid = braid(Join.INNER)) {
            assertThat(streams.write(script).takeValues()).containsExactly("a+x", "a+x");
            assertThat(braid.write(script).take()).containsExactly(Change.upsert("k", "a+x"));
        }
    }

    @Test
    void onlyKafkaStreamsDeletesAResultThatNeverWas() {
        Write[] script = {left("k", "a>absent", 1), left("k", null, 2)};
        try (var streams = streams(Join.FOREIGN_INNER);
                var braid = braid(Join.FOREIGN_INNER)) {
            assertThat(streams.write(script).take()).containsExactly(KeyValue.pair("k", null));
            assertThat(braid.write(script).take()).isEmpty();
        }
    }

    /** Few keys and values, so that repeats, re-inserts, and null and dangling references are all common. */
    private static Write next(Random random, long time) {
        String key = "k" + random.nextInt(5);
        boolean deletes = random.nextInt(5) == 0;
        if (random.nextBoolean()) {
            return right(key, deletes ? null : "x" + random.nextInt(3), time);
        }
        String reference = random.nextInt(5) == 0 ? "" : ">k" + random.nextInt(6);
        return left(key, deletes ? null : "a" + random.nextInt(2) + reference, time);
    }

    private static @Nullable String reference(String value) {
        int arrow = value.indexOf('>');
        return arrow < 0 ? null : value.substring(arrow + 1);
    }

    private StreamsRun streams(Join join) {
        Function<String, String> reference = TableJoinsTest::reference;
        return new StreamsRun(folder, builder -> {
            KTable<String, String> left = builder.table("left");
            KTable<String, String> right = builder.table("right");
            KTable<String, String> result = switch (join) {
                case INNER -> left.join(right, Write::pair);
                case LEFT -> left.leftJoin(right, Write::pair);
                case FULL -> left.outerJoin(right, Write::pair);
                case FOREIGN_INNER -> left.join(right, reference, Write::pair);
                case FOREIGN_LEFT -> left.leftJoin(right, reference, Write::pair);
            };
            return result.toStream();
        });
    }

    private static BraidRun<Change<String, String>> braid(Join join) {
        return new BraidRun<>((left, right) -> {
            var tables = TableJoin.of(BraidRun.table(left, "left"), BraidRun.table(right, "right"));
            UnnamedTable<String, String> result = switch (join) {
                case INNER -> tables.onPrimaryKey().inner(Write::pair);
                case LEFT -> tables.onPrimaryKey().left(Write::pair);
                case FULL -> tables.onPrimaryKey().full(Write::pair);
                case FOREIGN_INNER ->
                    tables.onForeignKey(TableJoinsTest::reference).inner(Write::pair);
                case FOREIGN_LEFT ->
                    tables.onForeignKey(TableJoinsTest::reference).left(Write::pair);
            };
            return result.uid("join").changes();
        });
    }
}

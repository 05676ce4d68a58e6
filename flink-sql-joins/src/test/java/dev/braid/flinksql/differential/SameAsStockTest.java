package dev.braid.flinksql.differential;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.engine.FlinkRelease;
import dev.braid.join.JoinType;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Generated queries and inputs on both engines' operators, with one interleaving. */
class SameAsStockTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void intervalJoin(int number) {
        Random random = Seeds.ofQuery(number);
        play(IntervalQuery.generate(number, random), random);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(ints = {2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14})
    void moreIntervalJoins(int number) {
        intervalJoin(number);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"0, 0", "-3, -3", "2, 9", "-9, -2"})
    void intervalJoinWithOddBounds(long lower, long upper) {
        play(
                new IntervalQuery(JoinType.FULL, KeyCondition.NUMBER, OtherCondition.NONE, lower, upper, false),
                Seeds.ofQuery((int) lower));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void temporalJoin(int number) {
        Random random = Seeds.ofQuery(number);
        TemporalQuery query = TemporalQuery.generate(number, random);
        PlannedQuery planned = query.plan();
        Seeds.play(query, random, plan -> new TemporalScript(query, planned, plan));
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6})
    void moreTemporalJoins(int number) {
        temporalJoin(number);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 7})
    void regularJoin(int number) {
        Random random = Seeds.ofQuery(number);
        play(RegularQuery.generate(number, random), random);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("moreRegularQueries")
    void moreRegularJoins(int number) {
        regularJoin(number);
    }

    static IntStream moreRegularQueries() {
        return IntStream.range(3, 30).filter(number -> number != 7);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"INNER, NO_KEY, NONE", "FULL, NO_KEY, AT_MOST", "ANTI, NO_KEY, MAY_EQUAL", "ANTI, NUMBER, MAY_EQUAL"})
    void crossJoinAndNotIn(JoinType type, KeyCondition key, OtherCondition other) {
        var keyless = List.of(RegularQuery.Unique.NOTHING, RegularQuery.Unique.NOTHING);
        play(new RegularQuery(type, key, other, keyless, RegularQuery.NO_TTL, 0), Seeds.ofQuery(type.ordinal()));
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"0, 0", "80, 0", "0, 4"})
    void changelogNormalize(long ttl, int batchSize) {
        PlannedQuery planned = NormalizeScript.plan(ttl, batchSize);
        Seeds.play(
                "ChangelogNormalize",
                Seeds.ofQuery(batchSize),
                plan -> new NormalizeScript(planned, ttl, batchSize > 0, plan));
    }

    /** The TTL is first too long to pass: whether a dead row comes back without one depends on when it is freed. */
    @Tag("long")
    @Test
    void regularJoinWhoseTtlChanges() {
        assumeFalse(FlinkRelease.IS_1_20, "Flink 1.20's own join cannot turn a TTL on or off");
        var unique = List.of(RegularQuery.Unique.NOTHING, RegularQuery.Unique.BIGINT);
        var query = new RegularQuery(
                JoinType.LEFT, KeyCondition.NUMBER, OtherCondition.NONE, unique, RegularQuery.NO_TTL, 0);
        Map<Long, PlannedQuery> plans = plans(ttl -> query.withTtl(ttl).plan());
        Seeds.play(query, Seeds.ofQuery(0), plan -> {
            var script = new RegularScript(query, plans.get(0L), plan);
            return changingTtl(script, ttl -> script.changeTtl(plans.get(ttl), ttl));
        });
    }

    @Tag("long")
    @Test
    void temporalJoinWhoseTtlChanges() {
        var query = new TemporalQuery(JoinType.LEFT, KeyCondition.TWO_COLUMNS, OtherCondition.NONE, 0);
        Map<Long, PlannedQuery> plans = plans(ttl -> query.withTtl(ttl).plan());
        Seeds.play(query, Seeds.ofQuery(0), plan -> {
            var script = new TemporalScript(query, plans.get(0L), plan);
            return changingTtl(script, ttl -> script.changeTtl(plans.get(ttl), ttl));
        });
    }

    private static Map<Long, PlannedQuery> plans(Function<Long, PlannedQuery> planner) {
        return Stream.of(0L, 50_000L, 200L, 60L).collect(Collectors.toMap(ttl -> ttl, planner));
    }

    /** The TTL is turned on, off for longer than it was, on again, and then shortened. */
    private static DifferentialScript changingTtl(DifferentialScript script, LongConsumer change) {
        script.beforePlaying(() -> {
            script.run(60);
            change.accept(50_000);
            script.run(60);
            change.accept(0);
            script.advanceClock(100_000);
            script.run(60);
            change.accept(200);
            script.run(100);
            change.accept(60);
        });
        return script;
    }

    private static void play(IntervalQuery query, Random random) {
        PlannedQuery planned = query.plan();
        Seeds.play(query, random, plan -> new IntervalScript(query, planned, plan));
    }

    private static void play(RegularQuery query, Random random) {
        PlannedQuery planned = query.plan();
        Seeds.play(query, random, plan -> new RegularScript(query, planned, plan));
    }
}

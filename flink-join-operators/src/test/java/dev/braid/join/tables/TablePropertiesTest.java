package dev.braid.join.tables;

import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every table join and operator against a plain computation. A query and a seed decide a whole run. */
class TablePropertiesTest {
    private static final int SEEDS = Integer.getInteger("braid.seeds", 2);

    static Stream<Arguments> everyQuery() {
        return seeded(Stream.concat(Query.joins().stream(), Query.operators().stream()), SEEDS);
    }

    static Stream<Arguments> queriesThatFanOut() {
        return seeded(named("foreign .*|multi (true|false).*|chain"), SEEDS / 2);
    }

    static Stream<Arguments> oneOfEachOperator() {
        return seeded(named("primary full|foreign full|children left|multi true false|max"), 1);
    }

    @ParameterizedTest
    @MethodSource("everyQuery")
    void isRightAfterEveryChange(Query query, long seed) {
        try (var run = new RandomChanges(query, seed, false, false)) {
            run.checkEveryStep(150);
        }
    }

    @ParameterizedTest
    @MethodSource("everyQuery")
    void convergesWhenChangesOvertakeEachOther(Query query, long seed) {
        try (var run = new RandomChanges(query, ~seed, false, false)) {
            run.checkWithOvertaking(12);
        }
    }

    @ParameterizedTest
    @MethodSource("queriesThatFanOut")
    void convergesThroughChangesAndRestoresInsideFanOuts(Query query, long seed) {
        try (var run = new RandomChanges(query, seed, true, false)) {
            run.checkAmidFanOuts(60);
        }
    }

    @ParameterizedTest
    @MethodSource("oneOfEachOperator")
    void isTheSameOnRocksDb(Query query, long seed) {
        try (var run = new RandomChanges(query, seed, false, true)) {
            run.checkEveryStep(80);
        }
    }

    private static Stream<Query> named(String pattern) {
        return Stream.concat(Query.joins().stream(), Query.operators().stream())
                .filter(query -> query.name().matches(pattern));
    }

    private static Stream<Arguments> seeded(Stream<Query> queries, int seeds) {
        return queries.flatMap(query -> LongStream.range(0, seeds)
                .mapToObj(n -> Arguments.of(query, query.name().hashCode() + n)));
    }
}

package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.EngineOptions;
import dev.braid.join.testing.DriverOptions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Views come, change and go at random restores, with rescaling, while steps are open and earlier fills are half done.
 * Every step that a view shows must be DuckDB's answer.
 */
class FillPropertyTest {
    /** More than a key group replays in one turn. */
    private static final int ROWS = 900;

    /** A cache in which a fill's step does not fit. */
    private static final MemorySize SPILLING = MemorySize.parse("16kb");

    /** Each view's versions. One that reads others comes after them, and no name is part of another. */
    private static final Map<String, List<String>> VIEWS = views(
            "v_count",
            "SELECT COUNT(*) AS c, 1000 / COUNT(*) AS share FROM t",
            "v_sums",
            "SELECT k, SUM(n) AS total FROM t GROUP BY k | SELECT k, SUM(n) + 1 AS total FROM t GROUP BY k",
            "v_plain",
            "SELECT id, k, n FROM t WHERE n > 2 | SELECT id, k, n FROM t",
            "v_pairs",
            "SELECT t.id, u.n FROM t JOIN u ON t.k = u.k AND t.n <> u.n",
            "v_outer",
            "SELECT t.id, u.n FROM t FULL JOIN u ON t.k = u.k",
            "v_lonely",
            "SELECT id, n FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE u.k = t.k)",
            "v_known",
            "SELECT id, n FROM t WHERE k IN (SELECT k FROM u)",
            "v_ranks",
            "SELECT * FROM (SELECT k, n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n) AS r FROM t) WHERE r <= 20",
            "v_first",
            "SELECT n FROM t ORDER BY n LIMIT 300",
            "v_both",
            "SELECT n FROM t INTERSECT ALL SELECT n FROM u | SELECT DISTINCT n FROM t",
            "v_kept",
            "SELECT MAX(c) AS m FROM (SELECT k, COUNT(*) AS c FROM t GROUP BY k)"
                    + " | SELECT SUM(c) AS m FROM (SELECT k, COUNT(*) AS c FROM t GROUP BY k)",
            "w_sums",
            "SELECT id, total FROM v_sums JOIN u ON v_sums.k = u.k",
            "w_plain",
            "SELECT n FROM v_plain UNION ALL SELECT n FROM u",
            "w_pairs",
            "SELECT n, COUNT(*) AS c, SUM(id) AS s FROM v_pairs GROUP BY n",
            "w_outer",
            "SELECT id, n FROM v_outer",
            "w_semis",
            "SELECT id FROM v_lonely UNION ALL SELECT id FROM v_known",
            "w_tops",
            "SELECT n + r AS x FROM v_ranks UNION ALL SELECT n FROM v_first",
            "w_both",
            "SELECT COUNT(*) AS c, SUM(n) AS s FROM v_both");

    private final Map<String, Map<Integer, SqlRow>> tables = Map.of("t", new HashMap<>(), "u", new HashMap<>());

    /** The tables at the end of each step in which they changed. */
    private final TreeMap<Long, Map<String, Map<Integer, SqlRow>>> history = new TreeMap<>();

    private final Map<String, Integer> versions = new HashMap<>();
    private long loadedStep;

    @ParameterizedTest
    @ValueSource(longs = 2)
    void everyStepIsTheBatchAnswer(long seed) throws SQLException {
        run(seed, 8, DriverOptions.defaults());
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(longs = {3, 4})
    void alsoThroughMoreChanges(long seed) throws SQLException {
        DriverOptions options = DriverOptions.defaults().objectReuse(seed % 2 == 1);
        run(
                seed,
                seed == 4 ? 5 : 14,
                seed == 4 ? options.onRocksDb().set(EngineOptions.CACHE_SIZE, SPILLING) : options);
    }

    private void run(long seed, int restores, DriverOptions options) throws SQLException {
        Random random = new Random(seed);
        VIEWS.keySet().stream()
                .filter(name -> name.startsWith("v_") && random.nextInt(3) > 0)
                .forEach(name -> versions.put(name, 0));
        try (ChangingJob job = new ChangingJob(script(), options.interleaved(seed), this::load);
                Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement sql = duck.createStatement()) {
            sql.execute("SET integer_division = true");
            job.driver.holdMail();
            int halfDone = 0;
            for (int round = 0; round < restores; round++) {
                boolean hurried = round % 2 == 1;
                for (int action = random.nextInt(4); action >= 0; action--) {
                    for (int change = random.nextInt(6); change > 0; change--) {
                        change(job, random, random.nextInt(4) == 0 ? "u" : "t");
                    }
                    if (hurried || random.nextInt(3) > 0) {
                        job.tick();
                    }
                    int turns = hurried || random.nextBoolean() ? random.nextInt(16) : Integer.MAX_VALUE;
                    while (turns > 0 && job.driver.step()) {
                        turns--;
                    }
                    compare(job, sql, seed);
                }
                long open = job.openStep();
                halfDone += job.shown().values().stream()
                                .anyMatch(view -> view.closed() < view.firstStep && view.firstStep < open)
                        ? 1
                        : 0;
                if (!hurried || random.nextBoolean()) {
                    changeViews(random);
                }
                job.change(script(), 1 + random.nextInt(3));
                compare(job, sql, seed);
            }
            job.driver.release();
            job.tick();
            compare(job, sql, seed);
            assertThat(job.shown().values()).allMatch(view -> view.closed() == job.openStep() - 1);
            assertThat(halfDone).as("restores in the middle of a fill").isPositive();
        }
    }

    private void load(ChangingJob job) {
        Random random = new Random(0);
        for (int id = 0; id < ROWS; id++) {
            put(job, "t", id, row(id, random));
        }
        for (int id = 0; id < 12; id++) {
            put(job, "u", id, row(id, random));
        }
    }

    private void change(ChangingJob job, Random random, String table) {
        int id = random.nextInt(table.equals("t") ? ROWS : 14);
        put(job, table, id, random.nextInt(3) == 0 ? null : row(id, random));
    }

    private static SqlRow row(int id, Random random) {
        return SqlRow.of(id, random.nextInt(10) == 0 ? null : random.nextInt(9), random.nextInt(8));
    }

    private void put(ChangingJob job, String table, int id, SqlRow row) {
        long step = job.openStep();
        if (!history.containsKey(step)) {
            Map<String, Map<Integer, SqlRow>> before =
                    history.isEmpty() ? tables : history.lastEntry().getValue();
            history.put(step, Map.of("t", new HashMap<>(before.get("t")), "u", new HashMap<>(before.get("u"))));
        }
        history.get(step).get(table).compute(id, (key, old) -> row);
        job.put(table, id, row);
    }

    private void changeViews(Random random) {
        VIEWS.forEach((name, queries) -> {
            int dice = random.nextInt(8);
            if (dice == 0) {
                versions.remove(name);
            } else if (dice < 3) {
                versions.put(name, random.nextInt(queries.size()));
            }
        });
    }

    /** Of the chosen views, those whose inputs are there. */
    private Map<String, String> script() {
        Map<String, String> script = new LinkedHashMap<>();
        Set<String> absent = new TreeSet<>();
        VIEWS.forEach((name, queries) -> {
            String query = queries.get(versions.getOrDefault(name, 0));
            if (versions.containsKey(name) && absent.stream().noneMatch(query::contains)) {
                script.put(name, query);
            } else {
                absent.add(name);
            }
        });
        return script;
    }

    private void compare(ChangingJob job, Statement sql, long seed) throws SQLException {
        Map<Long, Map<String, List<SqlRow>>> steps = new TreeMap<>();
        job.shown()
                .forEach((name, view) -> view.newSteps()
                        .forEach((step, rows) -> steps.computeIfAbsent(step, unused -> new HashMap<>())
                                .put(name, rows)));
        String with = "WITH "
                + script().entrySet().stream()
                        .map(view -> view.getKey() + " AS (" + view.getValue() + ")")
                        .collect(Collectors.joining(", "));
        for (Map.Entry<Long, Map<String, List<SqlRow>>> step : steps.entrySet()) {
            loadDuck(sql, history.floorKey(step.getKey()));
            for (Map.Entry<String, List<SqlRow>> view : step.getValue().entrySet()) {
                Map<String, Integer> surplus = new TreeMap<>();
                view.getValue().forEach(row -> surplus.merge(row.values().toString(), 1, Integer::sum));
                answer(sql, with + " SELECT * FROM " + view.getKey())
                        .forEach(row -> surplus.merge(row, -1, Integer::sum));
                surplus.values().removeIf(copies -> copies == 0);
                assertThat(surplus)
                        .as(
                                "the surplus rows of %s, added in step %d, after step %d, with the seed %d",
                                view.getKey(), job.shown().get(view.getKey()).firstStep, step.getKey(), seed)
                        .isEmpty();
            }
        }
    }

    private void loadDuck(Statement sql, long step) throws SQLException {
        if (step != loadedStep) {
            loadedStep = step;
            for (Map.Entry<String, Map<Integer, SqlRow>> table :
                    history.get(step).entrySet()) {
                sql.execute("CREATE OR REPLACE TABLE " + table.getKey() + " (id INT, k INT, n INT); INSERT INTO "
                        + table.getKey() + " VALUES "
                        + table.getValue().values().stream()
                                .map(row -> "(" + row.get(0) + ", " + row.get(1) + ", " + row.get(2) + ")")
                                .collect(Collectors.joining(", ")));
            }
        }
    }

    private static List<String> answer(Statement sql, String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (ResultSet result = sql.executeQuery(query)) {
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= width; i++) {
                    values.add(String.valueOf(result.getObject(i)));
                }
                rows.add(values.toString());
            }
        }
        return rows;
    }

    private static Map<String, List<String>> views(String... namesAndQueries) {
        Map<String, List<String>> views = new LinkedHashMap<>();
        for (int i = 0; i < namesAndQueries.length; i += 2) {
            views.put(namesAndQueries[i], List.of(namesAndQueries[i + 1].split(" \\| ")));
        }
        return views;
    }
}

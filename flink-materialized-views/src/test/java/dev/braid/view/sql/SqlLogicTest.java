package dev.braid.view.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.InputException;
import dev.braid.join.testing.DriverOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * SQL Logic Test through the real operators. Its files are a dependency of the profile {@code slt}. A query is right,
 * wrong, or refused by name, either when it is planned or when a row cannot be computed.
 */
@EnabledIfSystemProperty(named = "braid.slt", matches = "true")
class SqlLogicTest {
    private static final int VIEWS_IN_A_JOB = 25;
    private static final DriverOptions OPTIONS = DriverOptions.defaults().set(PipelineOptions.MAX_PARALLELISM, 1);

    private final List<String> wrong = new ArrayList<>();
    private final Map<String, Integer> refused = new TreeMap<>();
    private int right;

    @ParameterizedTest
    @CsvSource({"select1, 1000", "select2, 1000", "select3, 3320", "select4, 2832", "select5, 732"})
    void aSelectFile(String name, int all) throws IOException {
        int wanted = Math.min(all, Integer.getInteger("braid.slt.sample", all));
        LogicFile file = read("test/" + name + ".test");
        run(file, sample(file, wanted, new Random(name.hashCode())));
        judge(name, wanted);
    }

    @ParameterizedTest
    @CsvSource({"aggregates, 130", "expr, 120", "groupby, 14", "select, 127"})
    void aSampleOfARandomSet(String set, int files) throws IOException {
        int wanted = Integer.getInteger("braid.slt.sample", 5_200);
        Random random = new Random(set.hashCode());
        for (int part = 0; part < 13; part++) {
            LogicFile file = read("test/random/" + set + "/slt_good_" + part * files / 13 + ".test");
            run(file, sample(file, wanted / 13, random));
        }
        judge("random/" + set, wanted * 25 / 26);
    }

    private static List<LogicFile.Query> sample(LogicFile file, int size, Random random) {
        List<LogicFile.Query> queries = new ArrayList<>(file.queries());
        Collections.shuffle(queries, random);
        return queries.subList(0, Math.min(queries.size(), size));
    }

    private void judge(String name, int atLeast) {
        int refusals = refused.values().stream().mapToInt(count -> count).sum();
        System.out.printf("%s: %d right, %d wrong, %d refused %s%n", name, right, wrong.size(), refusals, refused);
        assertThat(wrong.stream().limit(15)).isEmpty();
        assertThat(right + refusals).isGreaterThanOrEqualTo(atLeast);
        assertThat(refusals).as("refused: %s", refused).isLessThanOrEqualTo((right + refusals) / 20);
    }

    private void run(LogicFile file, List<LogicFile.Query> queries) {
        for (int from = 0; from < queries.size(); from += VIEWS_IN_A_JOB) {
            runTogether(file, queries.subList(from, Math.min(queries.size(), from + VIEWS_IN_A_JOB)));
        }
    }

    /** One refusal stops the whole job, so the queries are then halved. */
    private void runTogether(LogicFile file, List<LogicFile.Query> queries) {
        String text = file.tables()
                + queries.stream().map(query -> query.sql() + ";\n").collect(Collectors.joining());
        try (SqlDriver braid = new SqlDriver(text, OPTIONS)) {
            file.rows().forEach((table, rows) -> rows.forEach(row -> braid.change(table, row, 1)));
            braid.closeStep();
            for (int i = 0; i < queries.size(); i++) {
                List<SqlRow> rows = braid.rows("query" + (i + 1));
                braid.script.relation("query" + (i + 1)).order().ifPresent(rows::sort);
                if (queries.get(i).accepts(rows)) {
                    right++;
                } else {
                    wrong.add(queries.get(i) + " gave " + rows.stream().limit(6).toList());
                }
            }
        } catch (RuntimeException fault) {
            if (queries.size() > 1) {
                runTogether(file, queries.subList(0, queries.size() / 2));
                runTogether(file, queries.subList(queries.size() / 2, queries.size()));
            } else {
                count(queries.get(0), fault);
            }
        }
    }

    private void count(LogicFile.Query query, RuntimeException fault) {
        String reason = fault instanceof SqlException refusal
                ? refusal.reason()
                : ExceptionUtils.findThrowable(fault, InputException.class)
                        .map(input -> input.getCause().getMessage())
                        .orElse(null);
        if (reason == null || reason.contains("cannot be planned") || reason.contains("cannot be compiled")) {
            wrong.add(query + " failed with " + fault);
        } else {
            refused.merge(reason.replaceAll("'.*?'|-?\\d+", "_"), 1, Integer::sum);
        }
    }

    private static LogicFile read(String resource) throws IOException {
        try (InputStream in = SqlLogicTest.class.getClassLoader().getResourceAsStream(resource)) {
            return LogicFile.parse(new String(in.readAllBytes(), UTF_8));
        }
    }
}

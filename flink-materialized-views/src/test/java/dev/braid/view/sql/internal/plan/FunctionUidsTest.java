package dev.braid.view.sql.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** A call whose value has been mended keeps its operator's uid, so the savepoints of the first release restore. */
class FunctionUidsTest {
    private static final String SCRIPT = """
            CREATE TABLE t (n INT, d DECIMAL(6, 2), x DOUBLE, s VARCHAR, b BYTES, ts TIMESTAMP, dt DATE);
            CREATE TABLE v AS SELECT DISTINCT %s FROM t;
            EXPLAIN v;
            """;

    @ParameterizedTest
    @CsvFileSource(resources = "/scalar-uids.txt", delimiter = '|')
    void aCallKeepsItsUid(String uid, String columns) {
        assertThat(Script.plan(SCRIPT.formatted(columns)).explanations().get(0)).contains("sql-v-" + uid);
    }

    /** The first release rounded these literals in the plan itself, so only a view that it has stored keeps that. */
    @Test
    void aStoredViewKeepsItsRoundedLiterals() {
        String uid = "sql-v-15684a87199003f7";
        Script script =
                Script.plan(SCRIPT.formatted("n = '5.1', n IN ('1', 5.1), CAST(0.5 AS VARCHAR), CAST(-1.5e0 AS INT)"));
        Script restored = script.restoring(new StoredPlans(Set.of(uid, uid + "-readers")));
        assertThat(script.explanations().get(0)).doesNotContain(uid);
        assertThat(restored.explanations().get(0)).contains(uid);
    }
}

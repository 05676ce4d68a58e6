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
        String uid = "sql-v-7d32446e9f306567";
        Script script = Script.plan(SCRIPT.formatted("JSON_OBJECT('k': ts), JSON_ARRAY(dt), JSON_INSERT(s, '$.a', n), JSON_SET(s, '$.a', ts), JSON_KEYS(s, '$.a')"));
        Script restored = script.restoring(new StoredPlans(Set.of(uid, "READERS")));
        assertThat(script.explanations().get(0)).doesNotContain(uid);
        assertThat(restored.explanations().get(0)).contains(uid);
    }
}

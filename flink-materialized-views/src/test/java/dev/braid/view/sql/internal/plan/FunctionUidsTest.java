package dev.braid.view.sql.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** A call whose value has been mended keeps its operator's uid, so the savepoints of the first release restore. */
class FunctionUidsTest {
    private static final String SCRIPT = """
            CREATE TABLE t (n INT, d DECIMAL(6, 2), x DOUBLE, s VARCHAR, b BYTES, ts TIMESTAMP, dt DATE);
            CREATE TABLE v AS SELECT DISTINCT %s FROM t;
            """;

    @ParameterizedTest
    @CsvFileSource(resources = "/scalar-uids.txt", delimiter = '|')
    void aCallKeepsItsUid(String uid, String columns) {
        assertThat(uid(Script.plan(SCRIPT.formatted(columns)))).isEqualTo(uid);
    }

    /** The first release rounded these literals in the plan itself, so only a view that it has stored keeps that. */
    @Test
    void aStoredViewKeepsItsRoundedLiterals() {
        String stored = "15684a87199003f7";
        Script script = Script.plan(SCRIPT.formatted("n = '5.1', n IN ('1', 5.1), CAST(0.5 AS VARCHAR), CAST(-1.5e0 AS INT)"));
        assertThat(uid(script)).isNotEqualTo(stored);
        assertThat(uid(script.restoring(new StoredPlans(Set.of("v-" + stored))))).isEqualTo(stored);
    }

    private static String uid(Script script) {
        return Objects.requireNonNull(script.get("v").derived()).plan().id();
    }
}

package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A function of the user's is checked when it is planned, travels to the operators, and fails as any value does. */
class UserFunctionTest {
    private static final String TABLE = "CREATE TABLE t (n INT, email VARCHAR, at TIMESTAMP);";
    private static final Instant AT = Instant.parse("2024-06-01T10:00:00.000000007Z");

    @Test
    void theManualsExampleGroupsRowsAndTakesThemBack() {
        String text = TABLE + "SELECT domain_of(email), COUNT(*) FROM t GROUP BY DOMAIN_OF(email)";
        SqlScript script = SqlScript.parser()
                .function(
                        "DOMAIN_OF",
                        List.of("VARCHAR"),
                        "VARCHAR",
                        arguments -> arguments.get(0) instanceof String email
                                ? email.substring(email.indexOf('@') + 1)
                                : null)
                .parse(text);
        try (SqlDriver braid = new SqlDriver(script, DriverOptions.defaults())) {
            braid.change("t", SqlRow.of(1, "a@x.test", AT), 2);
            braid.change("t", SqlRow.of(2, null, AT), 1);
            braid.closeStep();
            braid.job.restore(same -> same.parallelism(2));
            braid.change("t", SqlRow.of(1, "a@x.test", AT), -1);
            braid.closeStep();
            assertThat(braid.rows("query1")).containsExactlyInAnyOrder(SqlRow.of("x.test", 1L), SqlRow.of(null, 1L));
        }
    }

    @Test
    void nestedValuesGoInAndOutInTheirDeclaredTypes() {
        SqlScript.Parser parser = SqlScript.parser()
                .function(
                        "PAIR",
                        List.of("ARRAY<BIGINT>", "TIMESTAMP"),
                        "STRUCT<n MAP<STRING, DECIMAL(4, 1)>, at TIMESTAMP>",
                        arguments -> SqlRow.of(Map.of(arguments.values().toString(), 2), arguments.get(1)));
        assertThat(run(parser, "SELECT TRANSFORM(ARRAY[at], v => PAIR(ARRAY[n], v))[1]->* FROM t"))
                .containsExactly(SqlRow.of(Map.of("[[5], " + AT + "]", new BigDecimal("2.0")), AT));
    }

    @Test
    void aFailureOrAWrongResultIsAValueThatCannotBeComputed() {
        SqlScript.Parser parser = SqlScript.parser()
                .function("FAILS", List.of("INT"), "INT", arguments -> {
                    throw new IOException("no rate");
                })
                .function("LIES", List.of(), "ARRAY<INT>", arguments -> List.of("one"));
        assertThatThrownBy(() -> run(parser, "SELECT FAILS(n) FROM t"))
                .hasStackTraceContaining("cannot compute FAILS(n) for the row")
                .hasStackTraceContaining("no rate");
        assertThatThrownBy(() -> run(parser, "SELECT LIES() FROM t"))
                .hasStackTraceContaining("it gave a java.lang.String where INTEGER is declared");
        assertThat(run(parser, "SET 'compute.errors' = 'null'; SELECT n, FAILS(n), LIES() FROM t"))
                .containsExactly(SqlRow.of(5, null, null));
    }

    @Test
    void whatIsWrongIsRefusedBeforeAnyJob() {
        UserFunction zero = arguments -> 0;
        SqlScript.Parser parser = SqlScript.parser().function("ZERO", List.of("INT"), "INT", zero);
        Object held = new Object();
        assertThatThrownBy(() -> parser.parse(TABLE + "SELECT zero(email) FROM t"))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining("ZERO does not take (VARCHAR); there is ZERO(INTEGER) INTEGER");
        assertThatThrownBy(() -> parser.parse(TABLE + "SELECT zeru(n) FROM t")).hasMessageContaining("nearest is ZERO");
        for (String name : List.of("zero", "upper", "SUM", "SPLIT", "histogram", "LATEST_BY_OFFSET", "a b")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> parser.function(name, List.of(), "INT", zero))
                    .withMessageContaining(name);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parser.function("F", List.of("ARRAY"), "INT", zero))
                .withMessageContaining("'ARRAY' of the function F");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parser.function("F", List.of(), "INT", arguments -> held.hashCode()))
                .withMessageContaining("must be serializable");
    }

    @Test
    void itsNameAndTypesAreInTheUidAndItsClassIsNot() {
        String uids = explained("INT", arguments -> 0);
        assertThat(explained("INTEGER", arguments -> 1)).isEqualTo(uids);
        assertThat(explained("BIGINT", arguments -> 0)).isNotEqualTo(uids);
    }

    private static String explained(String type, UserFunction function) {
        return SqlScript.parser()
                .function("F", List.of(type), "INT", function)
                .parse(TABLE + "EXPLAIN SELECT DISTINCT F(n) FROM t")
                .explanations()
                .get(0);
    }

    private static List<SqlRow> run(SqlScript.Parser parser, String query) {
        try (SqlDriver braid = new SqlDriver(parser.parse(TABLE + query), DriverOptions.defaults())) {
            braid.change("t", SqlRow.of(5, "a@x.test", AT), 1);
            braid.closeStep();
            return braid.rows("query1");
        }
    }
}

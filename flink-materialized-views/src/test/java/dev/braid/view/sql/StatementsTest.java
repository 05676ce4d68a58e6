package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.plan.OutputClause;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What statements, properties and settings do to a script's plan, and which are refused. */
class StatementsTest {
    private static final String DECLARED = """
            CREATE STREAM c (k INT KEY, v VARCHAR, n BIGINT) \
              WITH (KAFKA_TOPIC='c', FORMAT='DELIMITED', VALUE_DELIMITER='TAB');
            CREATE STREAM f (k INT, v VARCHAR, n BIGINT) WITH (PATH='f.csv'); \
            CREATE TABLE t (k INT PRIMARY KEY, v VARCHAR(2));
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE STREAM u (a INT) WITH (PATH='u', ^KEY_FORMAT='JSON')                 | not for a file
            CREATE STREAM u (a INT) WITH (PATH='u', ^PARTITIONS=1)                      | not for a file
            CREATE STREAM u (a INT) WITH (PATH='u', ^VALUE_DELIMITER=';')               | is detected
            CREATE STREAM u (a INT) WITH (PATH='u', ^KAFKA_TOPIC='u')                   | Debezium dump
            CREATE STREAM u (a INT) WITH (PATH='u', TIMESTAMP_FORMAT=^'day-first')      | dates or times
            CREATE STREAM u (a INT) WITH (@, VALUE_DELIMITER=^';')                      | VALUE_FORMAT='DELIMITED'
            CREATE STREAM u (a INT KEY, b INT) WITH (@, KEY_DELIMITER=^';')             | KEY_FORMAT='DELIMITED'
            CREATE STREAM u (a INT, b INT) WITH (@, WRAP_SINGLE_VALUE=^false)           | this has 2
            CREATE STREAM u (a INT, b INT) WITH (KAFKA_TOPIC='u', FORMAT=^'KAFKA')      | holds one column
            CREATE STREAM u (a INT) WITH (@, ^WINDOW_TYPE='SESSION')                    | compute the windows
            CREATE STREAM u (a INT) WITH (@, RETENTION_MS=^'1 DAY')                     | milliseconds
            CREATE STREAM u (a VARCHAR ^HEADER('h')) WITH (@)                           | of type BYTES
            CREATE STREAM ^u (a BYTES HEADER('h')) WITH (PATH='u')                      | need a KAFKA_TOPIC
            CREATE STREAM u (a ARRAY<^VARCHAR(3)>)                                      | can have a length
            CREATE STREAM ^u WITH (@)                                                   | list the columns
            CREATE TABLE u (a INT PRIMARY KEY) WITH (@, ^RETENTION_MS=5)                | every key's row
            CREATE TABLE u (a INT) WITH (KAFKA_TOPIC='u', FORMAT='DEBEZIUM', ^REPLICAS=1) | the connector creates
            CREATE STREAM o WITH (^VALUE_FORMAT='JSON') AS SELECT * FROM f              | give it a KAFKA_TOPIC
            CREATE STREAM o WITH (^DISORDER='1 SECOND') AS SELECT * FROM c              | needs a TIMESTAMP
            CREATE STREAM o WITH (KAFKA_TOPIC='o', KEY_FORMAT=^'JSON') AS SELECT v FROM f | no key to format
            CREATE TABLE o WITH (^TIMESTAMP='n') AS SELECT n FROM c                     | no event time
            CREATE TABLE o WITH (^RETENTION_MS=5) AS SELECT n FROM c                    | is compacted
            CREATE ^SOURCE STREAM o AS SELECT * FROM c                                  | leave it out
            CREATE ^SINK CONNECTOR x WITH (a='b')                                       | Kafka Connect
            SELECT * FROM t; CREATE OR REPLACE TABLE ^t (a INT)                         | edit its CREATE
            CREATE TYPE ^int AS BIGINT                                                  | built-in
            SELECT ^${x} FROM t                                                         | DEFINE x
            DEFINE x = 'k; --'; SELECT ^${x} FROM t                                     | one name or value
            SELECT ^ROWOFFSET FROM f                                                    | declared on a topic
            SELECT ^ROWTIME FROM t                                                      | a stream on its topic
            ^SHOW STREAMS                                                               | EXPLAIN
            SET ^'commit.interval.ms' = '5'                                             | --checkpoint-every
            SET ^'ksql.persistence.wrap.single.values' = 'false'                        | none follows
            SELECT * FROM c; SET ^'auto.offset.reset' = 'latest'                        | queries after it
            SELECT * FROM c; SET 'auto.offset.reset' = 'latest'; ^SELECT * FROM c       | read once
            CREATE SOURCE STREAM u (a INT) WITH (@); INSERT INTO ^u VALUES (1)          | read-only
            INSERT INTO ^f VALUES (1, 'a', 2)                                           | is a file
            INSERT INTO t VALUES (^1)                                                   | 1 values for 2 columns
            INSERT INTO t VALUES (^1.5, 'a')                                            | not a valid INTEGER
            INSERT INTO t VALUES (^1, 'abc')                                            | longer than the declared 2
            INSERT INTO t (v) VALUES (^'a')                                             | primary key
            INSERT INTO t (k, ^w) VALUES (1, 'a')                                       | not a column
            INSERT INTO t VALUES (1 + ^nope, 'a')                                       | nope
            CREATE STREAM u (s STRUCT<a INT>); INSERT INTO u VALUES (^STRUCT(b := 1))   | no field b
            INSERT INTO ^t SELECT k, v FROM c                                           | only into a stream
            INSERT INTO ^c SELECT * FROM c                                              | come round for ever
            INSERT INTO ^c SELECT k, v FROM f                                           | the query gives
            INSERT INTO ^c SELECT k, n, v FROM f                                        | in another order
            INSERT INTO ^c SELECT n AS a, v, n FROM f                                   | CAST it
            INSERT INTO ^c SELECT * FROM f PARTITION BY v                               | must give the key
            """)
    void whatWouldHaveNoEffectOrAWrongOneIsRefused(String written, String cause) {
        String statement = written.replace("@", "KAFKA_TOPIC='u', VALUE_FORMAT='JSON'");
        assertThatThrownBy(() -> SqlScript.parse(DECLARED + statement.replace("^", "") + ";"))
                .isInstanceOf(SqlException.class)
                .hasMessageStartingWith("line 3, column " + (statement.indexOf('^') + 1) + ": ")
                .hasMessageContaining(cause);
    }

    @Test
    void aCreatedStreamTakesTheFormatsOfItsLeftmostSource() {
        Script script = Script.plan(DECLARED + """
                CREATE STREAM j (k INT KEY, w VARCHAR)
                  WITH (KAFKA_TOPIC='j', VALUE_FORMAT='JSON', WRAP_SINGLE_VALUE=false);
                CREATE STREAM a AS SELECT * FROM c PARTITION BY k;
                CREATE STREAM b AS SELECT a.v, j.w FROM a JOIN j WITHIN 1 HOUR ON a.k = j.k PARTITION BY w;
                CREATE STREAM d AS SELECT a.v, j.w FROM j JOIN a WITHIN 1 HOUR ON a.k = j.k PARTITION BY w;
                CREATE STREAM e AS SELECT * FROM j PARTITION BY k, w;
                CREATE STREAM g WITH (VALUE_FORMAT='JSON') AS SELECT * FROM c PARTITION BY k;
                CREATE STREAM h WITH (KAFKA_TOPIC='h') AS SELECT * FROM f PARTITION BY k;
                """);
        Function<String, String> formats = name -> {
            RecordLayout layout = RecordLayout.of(script.get(name));
            return layout.keyFormat() + " " + layout.valueFormat() + layout.valueDelimiter() + layout.wrapped();
        };
        assertThat(Stream.of("a", "b", "d", "e", "g", "h").map(formats))
                .containsExactly(
                        "DELIMITED DELIMITED\ttrue",
                        "DELIMITED DELIMITED\ttrue",
                        "KAFKA JSON,true",
                        "JSON JSON,true",
                        "DELIMITED JSON,true",
                        "KAFKA JSON,true");
    }

    @Test
    void aViewKeepsItsOwnFormatUnlessItStatesAnother() {
        Script script = Script.plan(DECLARED + """
                CREATE TABLE own AS SELECT v, COUNT(*) AS n FROM c GROUP BY v;
                CREATE TABLE plain WITH (VALUE_FORMAT='DELIMITED') AS SELECT v, COUNT(*) AS n FROM c GROUP BY v;
                """);
        assertThat(OutputClause.isChangelog(script.get("own"))).isFalse();
        assertThat(OutputClause.isChangelog(script.get("plain"))).isTrue();
    }

    @Test
    void settingsHoldForTheStatementsAfterThem() {
        Script script = Script.plan(DECLARED + """
                SELECT * FROM c;
                SET 'auto.offset.reset' = 'latest';
                SET 'processing.guarantee' = 'exactly_once_v2';
                SET 'ksql.persistence.default.format.value' = 'JSON';
                SET 'ksql.persistence.wrap.single.values' = 'false';
                SET 'ksql.output.topic.name.prefix' = 'p-';
                CREATE STREAM u (a INT) WITH (KAFKA_TOPIC='u');
                UNSET 'ksql.persistence.wrap.single.values';
                CREATE STREAM o AS SELECT * FROM u;
                """);
        assertThat(script.settings().startsAtEnd(script.get("c"))).isFalse();
        assertThat(script.settings().startsAtEnd(script.get("u"))).isTrue();
        assertThat(RecordLayout.of(script.get("u")).wrapped()).isFalse();
        assertThat(RecordLayout.of(script.get("o")).wrapped()).isTrue();
        assertThat(OutputClause.topic(script.get("o"))).isEqualTo("p-O");
    }

    @Test
    void variablesAndNamedTypesAreWrittenOut() {
        Script script = Script.plan("""
                DEFINE env = 'o''k'; DEFINE Name = 'people'; DEFINE path = '${env}/${name}'; -- ${nothing}
                CREATE TYPE money AS DECIMAL(9, 2);
                CREATE TYPE wallet AS STRUCT<money money, coins ARRAY<money>>;
                CREATE STREAM all_${NAME} (w wallet, n INT) WITH (PATH='${path}-$${env}-${other}');
                CREATE STREAM o AS SELECT CAST(n AS money) AS money FROM all_${name};
                """);
        assertThat(script.get("all_people").with().text("PATH")).isEqualTo("o'k/people-${env}-${other}");
        assertThat(script.get("all_people").columns().get(0))
                .hasToString("w STRUCT<`money` DECIMAL(9, 2), `coins` ARRAY<DECIMAL(9, 2)>>");
        assertThat(script.get("o").columns().get(0)).hasToString("money DECIMAL(9, 2)");
    }

    @Test
    void definitionsThatDoubleAreBounded() {
        StringBuilder variables = new StringBuilder("DEFINE v = 'abcdefgh';");
        StringBuilder types = new StringBuilder("CREATE TYPE t0 AS INT;");
        for (int i = 0; i < 30; i++) {
            variables.append("DEFINE v = '${v}${v}';");
            types.append("CREATE TYPE t%d AS STRUCT<a t%d, b t%2$d>;".formatted(i + 1, i));
        }
        assertThatThrownBy(() -> SqlScript.parse(variables.toString())).hasMessageContaining("a script may have");
        assertThatThrownBy(() -> SqlScript.parse(types.toString())).hasMessageContaining("a type may take");
    }

    @Test
    void aSecondCreateReplacesTheFirstOrYieldsToIt() {
        SqlScript script = SqlScript.parse(DECLARED + """
                CREATE STREAM o AS SELECT v FROM f;
                CREATE OR REPLACE STREAM o AS SELECT n FROM f;
                CREATE STREAM IF NOT EXISTS o AS SELECT k FROM f;
                """);
        assertThat(script.relation("o").columnNames()).containsExactly("n");
    }

    @Test
    void aQueryThatReadsPositionsChangesNoOtherPlan() {
        String plain = "CREATE TABLE a AS SELECT v AS rowoffset, COUNT(*) AS n FROM c GROUP BY v;";
        String renamed = plain.replace("rowoffset", "w");
        Script both = Script.plan(DECLARED + "SELECT ROWOFFSET, ROWPARTITION, * FROM c;" + plain);

        assertThat(both.get("a").version())
                .isEqualTo(Script.plan(DECLARED + renamed).get("a").version());
        assertThat(both.get("query1").columns())
                .map(Column::name)
                .containsExactly("ROWOFFSET", "ROWPARTITION", "k", "v", "n");
    }
}

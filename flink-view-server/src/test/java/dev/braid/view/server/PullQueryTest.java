package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class PullQueryTest {
    public record Sale(
            String shop, int number, BigDecimal amount, LocalDate day, Instant at, boolean paid, String note) {}

    private static Fed<Sale> fed;

    @BeforeAll
    static void start() throws Exception {
        fed = Fed.of(Fed.QUICK, Sale.class, "shop", "number");
        fed.add(1, sale("b", 10, "2.50", "it's"))
                .add(1, sale("b", -3, "-0.1", null))
                .add(1, sale("a", 2, "100", "50%"))
                .add(1, sale("ab", 9, "19.99", "é"))
                .add(1, sale(null, 1, "0", "none"))
                .close(1);
    }

    @AfterAll
    static void stop() {
        fed.close();
    }

    private static Sale sale(String shop, int number, String amount, String note) {
        return new Sale(
                shop,
                number,
                new BigDecimal(amount),
                LocalDate.of(2024, 1, 15).plusDays(number),
                Instant.parse("2024-01-15T00:00:00Z").plusMillis(500L * number),
                number % 2 == 0,
                note);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '#', textBlock = """
            ;                                                        | 1 2 9 -3 10
            WHERE shop = 'b' AND number = 10                         | 10
            where SHOP='b' and `number`=11                           |
            WHERE 'b' = v.shop                                       | -3 10
            WHERE shop IN ('b', 'a', 'a') AND number > -3            | 2 10
            WHERE shop > 'a' AND shop <= 'b'                         | 9 -3 10
            WHERE shop < 'ab'                                        | 2
            WHERE shop IS NULL                                       | 1
            WHERE shop <> 'b'                                        | 2 9
            WHERE shop NOT IN ('b', NULL)                            |
            WHERE NOT (note = 'none' OR amount < 0)                  | 2 9 10
            WHERE amount = 2.5 OR amount BETWEEN 1e1 AND 20          | 9 10
            WHERE note = 'it''s' OR note LIKE '_'                    | 9 10
            WHERE note LIKE '%n%e'                                   | 1
            WHERE paid AND amount > number                           | 2
            WHERE day >= DATE '2024-01-24'                           | 9 10
            WHERE at = '2024-01-15 00:00:00.5' OR at > 1705276804500 | 1 10
            x WHERE x.number > 1 /* some */ LIMIT 2 -- of them       | 2 9
            """)
    void rowsComeInKeyOrder(String rest, String numbers) {
        assertThat(fed.client.ask("SELECT number FROM V " + rest).rows())
                .isEqualTo(
                        numbers == null
                                ? List.of()
                                : Stream.of(numbers.split(" "))
                                        .map(n -> "[" + n + "]")
                                        .toList());
    }

    @Test
    void cellsKeepTheirSpelling() {
        assertThat(fed.client
                        .ask("SELECT amount AS total, day, at, paid, note FROM v WHERE number = 10")
                        .body())
                .isEqualTo("""
                {"queryId":null,"columnNames":["total","day","at","paid","note"],\
                "columnTypes":["DECIMAL","DATE","TIMESTAMP","BOOLEAN","STRING"],"step":1}
                [2.50,"2024-01-25","2024-01-15T00:00:05Z",true,"it's"]
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '#', textBlock = """
            SELECT * FROM w                          | there is no view named "w"; this server has v
            SELECT price FROM v                      | line 1, column 8: v has no column "price"; it has shop, number,
            SELECT COUNT(*) FROM v                   | column 8: a query here cannot call COUNT; compute it in a view
            SELECT * FROM v ORDER BY shop            | column 17: expected the end of the query, and found "ORDER"
            SELECT * FROM v WHERE shop = 5           | column 30: the STRING column shop cannot take this value
            SELECT * FROM v WHERE day = '01/02/2024' | is not a date such as '2024-01-31'
            SELECT * FROM v WHERE shop = 'a          | column 30: this ' is never closed
            SELECT * FROM v WHERE shop = number      | cannot be compared with the INTEGER column number
            DROP TABLE v                             | column 1: expected SELECT
            """)
    void aWrongQueryIsRefusedWithItsCause(String sql, String message) {
        assertThat(fed.client.ask(sql).error()).startsWith("400 40001").contains(message);
    }

    @Test
    void nestingHasALimit() {
        assertThat(fed.client.ask("SELECT * FROM v WHERE " + "(".repeat(50_000)).error())
                .contains("nested 100 deep");
    }
}

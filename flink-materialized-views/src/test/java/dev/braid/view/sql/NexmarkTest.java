package dev.braid.view.sql;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The 23 questions of the Nexmark benchmark, numbered as in its suite for Flink. Each that runs gives DuckDB's answer
 * on a seeded auction, whose events come out of order. The others are refused by name.
 */
@Tag("long")
class NexmarkTest {
    private static final long START = 1_700_000_000_000L;
    private static final Map<String, String> COLUMNS = new TreeMap<>(Map.of(
            "person", "id BIGINT, name VARCHAR, city VARCHAR, state VARCHAR, created TIMESTAMP",
            "auction", "id BIGINT, item VARCHAR, created TIMESTAMP, expires TIMESTAMP, seller BIGINT, category BIGINT",
            "bid", "auction BIGINT, bidder BIGINT, price BIGINT, channel VARCHAR, url VARCHAR, created TIMESTAMP",
            "noted", "code BIGINT, note VARCHAR"));

    private static final String DURING = "a.id = b.auction AND b.created BETWEEN a.created AND a.expires";
    private static final String RANKS = "COUNT(*) FILTER (WHERE price < 300), COUNT(*) FILTER (WHERE price >= 300)";
    private static final String BIDDERS =
            "COUNT(*), " + RANKS + ", COUNT(DISTINCT bidder), COUNT(DISTINCT bidder) FILTER"
                    + " (WHERE price < 300), COUNT(DISTINCT auction) FILTER (WHERE price >= 300)";

    /** DuckDB's form of a query follows Braid's, after a bar, wherever it differs by more than the macros below. */
    private static final Map<Integer, String> QUERIES = new TreeMap<>(Map.ofEntries(
            entry(0, "SELECT * FROM bid"),
            entry(1, "SELECT auction, bidder, 0.908 * price, created FROM bid"),
            entry(2, "SELECT auction, price FROM bid WHERE MOD(auction, 3) = 0"),
            entry(
                    3,
                    "SELECT name, city, state, a.id FROM auction a JOIN person p ON a.seller = p.id"
                            + " WHERE category = 1 AND (state = 'OR' OR state = 'ID')"),
            entry(
                    4,
                    "SELECT category, AVG(closing) FROM (SELECT MAX(price) AS closing, category FROM auction a, bid b"
                            + " WHERE " + DURING + " GROUP BY a.id, category) c GROUP BY category"),
            entry(
                    5,
                    "WITH n AS (SELECT auction, COUNT(*) AS bids, window_start AS w FROM TABLE(HOP(TABLE bid,"
                            + " DESCRIPTOR(created), INTERVAL '2' SECOND, INTERVAL '10' SECOND)) GROUP BY"
                            + " auction, window_start)"
                            + " SELECT auction, bids FROM n JOIN (SELECT w, MAX(bids) AS most FROM n GROUP BY w) m"
                            + " ON n.w = m.w AND bids >= most"
                            + " | WITH n AS (SELECT auction, COUNT(*) AS bids, epoch_ms(created) / 2000 - hop AS w"
                            + " FROM bid, range(5) r(hop) GROUP BY ALL)"
                            + " SELECT auction, bids FROM n QUALIFY bids = MAX(bids) OVER (PARTITION BY w)"),
            entry(
                    7,
                    "SELECT auction, price, bidder FROM bid JOIN (SELECT MAX(price) AS most, window_end AS w FROM"
                            + " TABLE(TUMBLE(TABLE bid, DESCRIPTOR(created), INTERVAL '10' SECOND)) GROUP"
                            + " BY window_end) m"
                            + " ON price = most WHERE created BETWEEN w - INTERVAL '10' SECOND AND w"
                            + " | SELECT auction, price, bidder FROM bid JOIN (SELECT MAX(price) AS most,"
                            + " tenth(created) + INTERVAL 10 SECOND AS w FROM bid GROUP BY w) m"
                            + " ON price = most WHERE created BETWEEN w - INTERVAL 10 SECOND AND w"),
            entry(
                    8,
                    "SELECT id, name, p.w FROM (SELECT id, name, window_start AS w FROM TABLE(TUMBLE(TABLE person,"
                            + " DESCRIPTOR(created), INTERVAL '10' SECOND)) GROUP BY id, name,"
                            + " window_start) p JOIN (SELECT seller,"
                            + " window_start AS w FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(created),"
                            + " INTERVAL '10' SECOND))"
                            + " GROUP BY seller, window_start) a ON id = seller AND p.w = a.w"
                            + " | SELECT DISTINCT p.id, name, tenth(p.created) FROM person p JOIN auction a"
                            + " ON p.id = seller AND tenth(p.created) = tenth(a.created)"),
            entry(
                    9,
                    "SELECT id, item, bidder, price FROM (SELECT a.*, bidder, price, ROW_NUMBER() OVER"
                            + " (PARTITION BY a.id"
                            + " ORDER BY price DESC, b.created) AS n FROM auction a, bid b WHERE " + DURING
                            + ") r WHERE n <= 1"),
            entry(10, "SELECT auction, DATE_FORMAT(created, 'yyyy-MM-dd'), DATE_FORMAT(created, 'HH:mm') FROM bid"),
            entry(
                    11,
                    "SELECT bidder, COUNT(*) FROM bid WINDOW SESSION (10 SECONDS) GROUP BY bidder"
                            + " | SELECT bidder, COUNT(*), MIN(t), MAX(t) FROM (SELECT *, SUM(starts) OVER"
                            + " (PARTITION BY bidder"
                            + " ORDER BY t) AS visit FROM (SELECT bidder, epoch_ms(created) AS t,"
                            + " COALESCE(t - LAG(epoch_ms(created))"
                            + " OVER (PARTITION BY bidder ORDER BY created) > 10000, TRUE)::INT AS starts FROM bid))"
                            + " GROUP BY bidder, visit"),
            entry(
                    13,
                    "SELECT auction, price, note FROM bid JOIN notes ON MOD(auction, 7) = code"
                            + " | SELECT auction, price, note FROM bid JOIN noted ON auction % 7 = code"),
            entry(
                    14,
                    "SELECT auction, 0.908 * price, CASE WHEN HOUR(created) BETWEEN 8 AND 18 THEN 'day'"
                            + " ELSE 'night' END,"
                            + " count_char(url, 'c') FROM bid WHERE 0.908 * price > 100 AND 0.908 * price < 500"),
            entry(15, "SELECT DATE_FORMAT(created, 'yyyy-MM-dd') AS d, " + BIDDERS + " FROM bid GROUP BY d"),
            entry(
                    16,
                    "SELECT channel, DATE_FORMAT(created, 'yyyy-MM-dd') AS d, MAX(DATE_FORMAT(created, 'HH:mm')), "
                            + BIDDERS + " FROM bid GROUP BY channel, d"),
            entry(
                    17,
                    "SELECT auction, DATE_FORMAT(created, 'yyyy-MM-dd') AS d, " + RANKS
                            + ", MIN(price), MAX(price), AVG(price), SUM(price) FROM bid GROUP BY auction, d"),
            entry(
                    18,
                    "SELECT auction, bidder, price FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction"
                            + " ORDER BY created DESC) AS n FROM bid) r WHERE n <= 1"),
            entry(
                    19,
                    "SELECT auction, price, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction"
                            + " ORDER BY price DESC) AS n FROM bid) r WHERE n <= 10"),
            entry(
                    20,
                    "SELECT auction, bidder, price, item FROM bid b JOIN auction a ON b.auction = a.id"
                            + " WHERE category = 1"),
            entry(
                    21,
                    "SELECT auction, CASE WHEN LOWER(channel) = 'shop' THEN '0'"
                            + " ELSE REGEXP_EXTRACT('(&|^)channel=([^&]*)', url, 2) END FROM bid"
                            + " WHERE REGEXP_EXTRACT('(&|^)channel=([^&]*)', url, 2) IS NOT NULL OR"
                            + " LOWER(channel) = 'shop'"
                            + " | SELECT auction, IF(channel = 'Shop', '0', split_part(url, '&channel=', 2)) FROM bid"
                            + " WHERE contains(url, '&channel=') OR channel = 'Shop'"),
            entry(22, "SELECT auction, SPLIT_INDEX(url, '/', 1), SPLIT_INDEX(url, '/', 2) FROM bid")));

    private static final String MACROS = """
            SET integer_division = true;
            CREATE MACRO tenth(t) AS epoch_ms(epoch_ms(t) // 10000 * 10000);
            CREATE MACRO count_char(s, c) AS length(s) - length(replace(s, c, ''));
            CREATE MACRO split_index(s, c, i) AS split_part(s, c, i + 1);
            CREATE MACRO date_format(t, form) AS IF(form = 'HH:mm', strftime(t, '%H:%M'), strftime(t, '%Y-%m-%d'));
            """;

    @Test
    void twentyOneQueriesGiveDuckDbsAnswers() throws Exception {
        StringBuilder script = new StringBuilder(streams())
                .append("CREATE TABLE notes AS SELECT code, LATEST_BY_OFFSET(note) AS note FROM noted GROUP BY code;");
        QUERIES.values().forEach(query -> script.append(query.split(" \\| ")[0]).append(";\n"));
        DriverOptions options = DriverOptions.defaults().parallelism(2).set(PipelineOptions.MAX_PARALLELISM, 4);
        try (StreamDriver braid = new StreamDriver(parse(script.toString()), options, false);
                Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement sql = duck.createStatement()) {
            sql.execute(MACROS + streams().replace("STREAM", "TABLE"));
            Random random = new Random(1);
            Map<Integer, List<SqlRow>> events = new HashMap<>();
            for (long code = 0; code < 5; code++) {
                send(braid, duck, "noted", START, code, "note " + code);
            }
            braid.closeStep();
            for (int step = 1; step <= 4; step++) {
                for (long id = step * 100L; id < step * 100L + 100; id++) {
                    sendEvent(braid, duck, id, random);
                }
                braid.job.restore();
                braid.watermark("bid", START + step * 50_000L).closeStep();
                int place = 0;
                for (var query : QUERIES.entrySet()) {
                    String name = "query" + ++place;
                    List<SqlRow> rows = events.computeIfAbsent(place, none -> new ArrayList<>());
                    if (braid.script.relation(name).isStream()) {
                        rows.addAll(braid.events(name));
                    } else {
                        rows = braid.rows(name);
                    }
                    assertThat(DuckDbTest.spelled(rows))
                            .as("q%d in step %d", query.getKey(), step)
                            .isNotEmpty()
                            .isEqualTo(DuckDbTest.answer(sql, query.getValue().replaceFirst(".* \\| ", "")));
                }
            }
        }
        assertThat(QUERIES).hasSize(21);
    }

    @Test
    void q6AndQ12AreRefusedByName() {
        assertThatThrownBy(
                        () -> SqlScript.parse(streams() + "SELECT seller, AVG(price) OVER (PARTITION BY seller ORDER BY"
                                + " b.created ROWS 10 PRECEDING) FROM auction a, bid b WHERE " + DURING))
                .hasMessageContaining("AVG with OVER is not supported");
        assertThatThrownBy(() -> SqlScript.parse(streams()
                        + "SELECT bidder, COUNT(*) FROM bid GROUP BY bidder, TUMBLE(PROCTIME(), INTERVAL '10' SECOND)"))
                .hasMessageContaining("PROCTIME is not supported");
    }

    private static SqlScript parse(String script) {
        return SqlScript.parser()
                .function(
                        "count_char",
                        List.of("VARCHAR", "VARCHAR"),
                        "INT",
                        arguments -> ((String) arguments.get(0)).split((String) arguments.get(1), -1).length - 1)
                .parse(script);
    }

    private static String streams() {
        return COLUMNS.entrySet().stream()
                .map(stream -> "CREATE STREAM " + stream.getKey() + " (" + stream.getValue() + ");")
                .collect(Collectors.joining());
    }

    /** No two events have one time, so no rank depends on a tie. */
    private static void sendEvent(StreamDriver braid, Connection duck, long id, Random random) throws SQLException {
        long time = START + (id - random.nextInt(8)) * 500 + id % 500;
        Instant created = Instant.ofEpochMilli(time);
        long person = id / 10 - random.nextInt(3);
        if (id % 10 == 0) {
            send(
                    braid,
                    duck,
                    "person",
                    time,
                    id / 10,
                    "p" + id,
                    "city",
                    List.of("OR", "ID", "WA").get(random.nextInt(3)),
                    created);
        } else if (id % 10 == 1) {
            send(
                    braid,
                    duck,
                    "auction",
                    time,
                    id / 10,
                    "item" + id,
                    created,
                    created.plusSeconds(8),
                    person,
                    id / 10 % 2);
        } else {
            String url =
                    "site/c" + random.nextInt(9) + "/cart?x=1" + (random.nextBoolean() ? "&channel=" + id % 4 : "");
            send(
                    braid,
                    duck,
                    "bid",
                    time,
                    person,
                    (long) random.nextInt(15),
                    (long) random.nextInt(600),
                    random.nextBoolean() ? "Shop" : "App",
                    url,
                    created);
        }
    }

    private static void send(StreamDriver braid, Connection duck, String stream, long time, Object... values)
            throws SQLException {
        braid.send(stream, time, values);
        try (PreparedStatement insert =
                duck.prepareStatement("INSERT INTO " + stream + " VALUES (" + "?, ".repeat(values.length - 1) + "?)")) {
            for (int i = 0; i < values.length; i++) {
                insert.setObject(
                        i + 1,
                        values[i] instanceof Instant at ? LocalDateTime.ofInstant(at, ZoneOffset.UTC) : values[i]);
            }
            insert.execute();
        }
    }
}

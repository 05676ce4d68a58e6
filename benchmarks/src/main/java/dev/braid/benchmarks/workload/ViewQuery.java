package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.TallySink;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One query, which Braid and Flink SQL both run from this very text. Each gives the four columns of a {@link Pair}. */
record ViewQuery(String name, List<ViewInput> inputs, String sql) {
    static final List<ViewQuery> ALL = List.of(
            new ViewQuery("views-q3", List.of(ViewInput.AUCTION, ViewInput.PERSON), """
                    SELECT a.id AS l, p.id AS r, p.name, p.city || p.state AS place
                    FROM auction a JOIN person p ON a.seller = p.id
                    WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')"""),
            new ViewQuery("views-q4", List.of(ViewInput.AUCTION, ViewInput.BID), """
                    SELECT category, SUM(highest) / COUNT(*) AS average, '' AS l, '' AS r FROM (
                      SELECT MAX(b.price) AS highest, a.category FROM auction a, bid b
                      WHERE a.id = b.auction AND b.created BETWEEN a.created AND a.expires
                      GROUP BY a.id, a.category) closing
                    GROUP BY category"""),
            new ViewQuery("views-q9", List.of(ViewInput.AUCTION, ViewInput.BID), """
                    SELECT id, bidder + price + reserve AS won, item || extra AS l, r FROM (
                      SELECT a.*, b.bidder, b.price, b.extra AS r,
                        ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.id) AS place
                      FROM auction a, bid b
                      WHERE a.id = b.auction AND b.created BETWEEN a.created AND a.expires) ranked
                    WHERE place <= 1"""),
            new ViewQuery("views-q20", List.of(ViewInput.AUCTION, ViewInput.BID), """
                    SELECT b.id, b.bidder + b.price + b.created + a.reserve + a.expires + a.seller AS digest,
                      b.extra AS l, a.item || a.extra AS r
                    FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10"""),
            new ViewQuery("views-transfers", List.of(ViewInput.TRANSFER), """
                    SELECT COUNT(*) AS accounts, SUM(COALESCE(credit, 0) - COALESCE(debit, 0)) AS total,
                      '' AS l, '' AS r
                    FROM (SELECT payee, SUM(amount) AS credit FROM transfer GROUP BY payee) credits
                    FULL JOIN (SELECT payer, SUM(amount) AS debit FROM transfer GROUP BY payer) debits
                    ON payee = payer"""));

    /** As many rows as the peer's mini-batch. */
    private static final int STEP = 5_000;

    static ViewQuery named(String name) {
        return ALL.stream().filter(query -> query.name.equals(name)).findFirst().orElseThrow();
    }

    JoinWiring onBraid() {
        return (events, none) -> {
            String declarations = inputs.stream()
                    .map(input -> "CREATE STREAM " + input + " (" + String.join(", ", input.columns) + ");\n")
                    .collect(Collectors.joining());
            SqlJob job = SqlScript.parse(declarations + "CREATE TABLE results AS " + sql)
                    .in(events.getExecutionEnvironment())
                    .stepSize(STEP);
            for (ViewInput input : inputs) {
                job.supply(
                        input.name(),
                        events.filter(input::holds).map(event -> SqlRow.of(input.row(event)), SqlRow.TYPE));
            }
            TallySink.attachTo(job.view("results"));
        };
    }

    FlinkSqlJob inFlinkSql() {
        return (tables, events, none) -> {
            for (ViewInput input : inputs) {
                tables.createTemporaryView(input.name().toLowerCase(Locale.ROOT), input.tableRows(events));
            }
            FlinkSqlJobs.insert(tables, sql);
        };
    }
}

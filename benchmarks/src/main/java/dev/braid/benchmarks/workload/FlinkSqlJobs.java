package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.feed.FourTablesFeed.Part;
import dev.braid.benchmarks.job.TallyTableFactory;
import java.time.Duration;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Each workload's join as Flink SQL. The left input is the table {@code l}, and the right one {@code r}. */
public final class FlinkSqlJobs {
    private FlinkSqlJobs() {}

    public static FlinkSqlJob intervalJoin(String type, Duration lower, Duration upper) {
        return (sql, left, right) -> {
            declareStream(sql, "l", left);
            declareStream(sql, "r", right);
            insertResults(
                    sql,
                    "l %s JOIN r ON l.joinKey = r.joinKey AND r.rowtime BETWEEN l.rowtime %s AND l.rowtime %s"
                            .formatted(type, offset(lower), offset(upper)));
        };
    }

    public static FlinkSqlJob temporalJoin() {
        return (sql, facts, versions) -> {
            declareStream(sql, "l", facts);
            sql.createTemporaryView("r", versions, timed().primaryKey("joinKey").build());
            insertResults(sql, "l JOIN r FOR SYSTEM_TIME AS OF l.rowtime ON l.joinKey = r.joinKey");
        };
    }

    static FlinkSqlJob foreignKeyJoin() {
        return joinOfUpserts("l.joinKey = r.id");
    }

    /** SQL finds each upsert's old row in a task of its own, as Braid does its route. Every task's thread counts. */
    public static FlinkSqlJob joinOfUpserts(String condition) {
        return (sql, left, right) -> {
            declareTable(sql, "l", left, RowKind.UPDATE_AFTER, ChangelogMode.upsert());
            declareTable(sql, "r", right, RowKind.UPDATE_AFTER, ChangelogMode.upsert());
            insertResults(sql, "l JOIN r ON " + condition);
        };
    }

    /** SQL is promised a full changelog, so that it keeps no second copy of the rows to find old ones in. */
    static FlinkSqlJob fourTables(boolean inOneOperator) {
        return (sql, orders, others) -> {
            sql.getConfig().set("table.optimizer.multi-join.enabled", String.valueOf(inOneOperator));
            declareTable(sql, "o", orders, RowKind.INSERT, ChangelogMode.all());
            declareTable(sql, "l", others.filter(Part.LINE::holds), RowKind.INSERT, ChangelogMode.all());
            declareTable(sql, "p", others.filter(Part.PAYMENT::holds), RowKind.INSERT, ChangelogMode.all());
            declareTable(sql, "s", others.filter(Part.SHIPMENT::holds), RowKind.INSERT, ChangelogMode.all());
            String query = """
                    SELECT o.id + l.id, p.id + s.id, o.payload || l.payload, p.payload || s.payload
                    FROM o JOIN l ON o.id = l.joinKey JOIN p ON o.id = p.joinKey JOIN s ON o.id = s.joinKey""";
            if (sql.explainSql(query).contains("MultiJoin") != inOneOperator) {
                throw new IllegalStateException("SQL chose another plan: " + sql.explainSql(query));
            }
            insert(sql, query);
        };
    }

    /** Nexmark's q7. A window's end is no time attribute, so Flink plans a regular join, which keeps every bid. */
    static FlinkSqlJob highestBids() {
        return (sql, events, none) -> {
            sql.createTemporaryView("bid", ViewInput.BID.tableRows(events), timed().build());
            insert(sql, """
                    SELECT b.auction, b.bidder + b.price AS digest, b.extra AS l, '' AS r
                    FROM bid b JOIN (
                      SELECT MAX(price) AS highest, window_end AS closed
                      FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(rowtime), INTERVAL '10' SECOND))
                      GROUP BY window_start, window_end) w
                    ON b.price = w.highest
                    WHERE b.rowtime BETWEEN w.closed - INTERVAL '10' SECOND AND w.closed""");
        };
    }

    /** Events become SQL's rows in the source's task, ahead of the shuffle, so the join's thread does not pay. */
    private static void declareStream(StreamTableEnvironment sql, String name, DataStream<FeedRow> events) {
        sql.createTemporaryView(name, events, timed().build());
    }

    private static Schema.Builder timed() {
        return Schema.newBuilder()
                .columnByMetadata("rowtime", "TIMESTAMP_LTZ(3)")
                .watermark("rowtime", "SOURCE_WATERMARK()");
    }

    private static void declareTable(
            StreamTableEnvironment sql, String name, DataStream<FeedRow> events, RowKind kind, ChangelogMode mode) {
        DataStream<Row> rows = events.map(
                event -> Row.ofKind(kind, event.id, event.joinKey, event.payload),
                Types.ROW_NAMED(new String[] {"id", "joinKey", "payload"}, Types.LONG, Types.LONG, Types.STRING));
        Schema schema = Schema.newBuilder().primaryKey("id").build();
        sql.createTemporaryView(name, sql.fromChangelogStream(rows, schema, mode));
    }

    private static void insertResults(StreamTableEnvironment sql, String join) {
        insert(sql, "SELECT l.id, r.id, l.payload, r.payload FROM " + join);
    }

    static void insert(StreamTableEnvironment sql, String query) {
        sql.executeSql(TallyTableFactory.DDL);
        sql.createStatementSet().addInsertSql("INSERT INTO results " + query).attachAsDataStream();
    }

    private static String offset(Duration offset) {
        Duration size = offset.abs();
        return String.format(
                Locale.ROOT,
                "%s INTERVAL '%d:%02d.%03d' MINUTE TO SECOND",
                offset.isNegative() ? "-" : "+",
                size.toMinutes(),
                size.toSecondsPart(),
                size.toMillisPart());
    }
}

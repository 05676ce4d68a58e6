package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.TallyTableFactory;
import dev.braid.flinksql.BraidJoins;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.JoinReport;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A job in Flink SQL, whose joins can run on Flink's operators or on Braid's. */
@FunctionalInterface
public interface FlinkSqlJob {
    /** Declares the inputs as tables, and inserts a query's rows into the table of results. */
    void define(StreamTableEnvironment sql, DataStream<FeedRow> left, DataStream<FeedRow> right);

    default FlinkSqlJob inMiniBatches() {
        return (sql, left, right) -> {
            sql.getConfig()
                    .set("table.exec.mini-batch.enabled", "true")
                    .set("table.exec.mini-batch.allow-latency", "1 s")
                    .set("table.exec.mini-batch.size", "5000");
            define(sql, left, right);
        };
    }

    default FlinkSqlJob withStateTtl(Duration ttl) {
        return (sql, left, right) -> {
            sql.getConfig().setIdleStateRetention(ttl);
            define(sql, left, right);
        };
    }

    /** Only the checksum changes: it takes the latest result of each left id. */
    default FlinkSqlJob summedAsUpserts() {
        return (sql, left, right) -> {
            sql.getConfig().set(TallyTableFactory.UPSERTS, true);
            define(sql, left, right);
        };
    }

    default JoinWiring onFlink() {
        return (left, right) -> define(StreamTableEnvironment.create(left.getExecutionEnvironment()), left, right);
    }

    /** The wiring throws unless the job has a join, and every join is replaced. */
    default JoinWiring onBraid() {
        return (left, right) -> {
            StreamTableEnvironment sql = StreamTableEnvironment.create(left.getExecutionEnvironment());
            sql.getConfig().set(FlinkSqlOptions.STRICT, true);
            BraidJoins joins = BraidJoins.install(sql);
            define(sql, left, right);
            List<JoinReport> report = joins.report();
            if (report.stream().noneMatch(JoinReport::isReplaced)) {
                throw new IllegalStateException("no join of this job runs on Braid: " + report);
            }
        };
    }
}

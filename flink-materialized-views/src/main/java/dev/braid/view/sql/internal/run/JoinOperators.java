package dev.braid.view.sql.internal.run;

import dev.braid.common.OperatorIds;
import dev.braid.join.EnrichmentResult;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.join.Joiner;
import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.view.ZJoin;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Adds one of a plan's joins to the job. */
record JoinOperators(Node node, String uid) {

    ZStream<SqlRow> inSteps(Op.Join op, ZStream<SqlRow> left, ZStream<SqlRow> right) {
        Pairing pairing = pairing(op.rest());
        ZJoin<SqlRow, SqlRow> join = left.join(right)
                .on(new SqlRows.JoinKey(op.left()), new SqlRows.JoinKey(op.right()), SqlRow.TYPE)
                .returns(SqlRow.TYPE)
                .uid(uid);
        if (op.rest() != null) {
            join.where(pairing::test);
        }
        Joiner<SqlRow, SqlRow, SqlRow> pair = pairing::pair;
        return switch (op.type()) {
            case INNER -> join.inner(pair);
            case LEFT -> join.left(pair);
            case RIGHT -> join.right(pair);
            case FULL -> join.full(pair);
            case SEMI -> join.semi();
            case ANTI -> join.anti();
        };
    }

    JoinResult<SqlRow, SqlRow, SqlRow> interval(
            Op.Interval op, DataStream<SqlRow> left, DataStream<SqlRow> right, boolean dropsLate) {
        Pairing pairing = pairing(op.join().rest());
        IntervalJoin<SqlRow, SqlRow> join = IntervalJoin.of(left, right)
                .on(
                        new SqlRows.JoinKey(op.join().left()),
                        new SqlRows.JoinKey(op.join().right()),
                        SqlRow.TYPE)
                .between(Duration.ofMillis(-op.before()), Duration.ofMillis(op.after()))
                .grace(Duration.ofMillis(op.grace()))
                .uid(uid);
        if (op.join().rest() != null) {
            join = join.where(pairing::test);
        }
        if (dropsLate) {
            join = join.dropLate();
        }
        Joiner<SqlRow, SqlRow, SqlRow> pair = pairing::pair;
        return switch (op.join().type()) {
            case INNER -> join.inner(pair).returns(SqlRow.TYPE);
            case LEFT -> join.left(pair).returns(SqlRow.TYPE);
            case RIGHT -> join.right(pair).returns(SqlRow.TYPE);
            case FULL -> join.full(pair).returns(SqlRow.TYPE);
            case SEMI -> join.semi();
            case ANTI -> join.anti();
        };
    }

    /** A late fact is answered, and keeps its time for the windows and joins that follow. */
    DataStream<SqlRow> lookup(Op.Lookup op, DataStream<SqlRow> facts, ChangelogTable<SqlRow, SqlRow> table) {
        return found(
                op,
                LookupJoin.of(facts, table)
                        .on(new SqlRows.LookupKey(op.key()))
                        .passLate()
                        .uid(uid)
                        .left(answer(op))
                        .returns(SqlRow.TYPE)
                        .output());
    }

    EnrichmentResult<SqlRow, SqlRow> temporal(
            Op.Lookup op, DataStream<SqlRow> facts, ChangelogTable<SqlRow, SqlRow> versions, boolean dropsLate) {
        TemporalJoin<SqlRow, SqlRow, SqlRow> join = TemporalJoin.of(facts, versions)
                .on(new SqlRows.LookupKey(op.key()))
                .uid(uid);
        return (dropsLate ? join.dropLate() : join).left(answer(op)).returns(SqlRow.TYPE);
    }

    /** A result with no columns at all stands for a fact that an inner join drops. */
    private Joiner<SqlRow, SqlRow, SqlRow> answer(Op.Lookup op) {
        Pairing pairing = new Pairing(node.input().width(), op.row().width(), op.rest());
        Program columns = op.row();
        boolean outer = op.outer();
        return (fact, found) -> {
            SqlRow row = found == null ? null : columns.apply(found);
            if (row != null && pairing.test(fact, row)) {
                return pairing.pair(fact, row);
            }
            return outer ? pairing.pair(fact, null) : SqlRow.of();
        };
    }

    /** The answers without the facts that an inner join drops. */
    DataStream<SqlRow> found(Op.Lookup op, DataStream<SqlRow> answers) {
        return op.outer()
                ? answers
                : OperatorIds.stateless(answers.filter(row -> row.size() > 0)).name(uid + "-found");
    }

    private Pairing pairing(@Nullable Program condition) {
        return new Pairing(node.input().width(), node.inputs().get(1).width(), condition);
    }

    private record Pairing(
            int leftWidth, int rightWidth, @Nullable Program condition) implements Serializable {
        /** A pair of events is as recent as the later of them. */
        SqlRow pair(@Nullable SqlRow left, @Nullable SqlRow right) {
            SqlRow both = SqlRows.concat(left, leftWidth, right, rightWidth);
            return ReadOrders.with(both, Math.max(ReadOrders.of(left), ReadOrders.of(right)));
        }

        boolean test(SqlRow left, SqlRow right) {
            return condition == null || condition.test(SqlRows.concat(left, leftWidth, right, rightWidth));
        }
    }
}

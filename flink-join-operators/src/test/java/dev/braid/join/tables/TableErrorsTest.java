package dev.braid.join.tables;

import static dev.braid.join.tables.Tables.A;
import static dev.braid.join.tables.Tables.B;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

class TableErrorsTest {
    private static final Retention HOUR = Retention.eventTime(Duration.ofHours(1));

    @Test
    void mistakesInBuildingAreNamed() {
        refused(in -> in.builder(A).keepForever().uid(" "), "has no uid");
        refused(in -> in.builder(A).acceptTruncates().keepForever().uid("t"), "needs orderByChangeVersions");
        refused(
                in -> in.builder(A)
                        .merge((a, b) -> b)
                        .retain(HOUR.sinceLastAccess(), OnExpiry.DELETE)
                        .uid("t"),
                "since the last access");
        refused(in -> in.forever(A).mapValues(item -> List.of(item)).uid("t"), "state it with returns(type)");
        refused(
                in -> in.forever(A)
                        .groupBy(Item::ref)
                        .sum(item -> (float) item.value())
                        .uid("t"),
                "java.lang.Float");
        refused(
                in -> in.forever(A)
                        .groupBy(Item::ref)
                        .min(item -> Thread.State.NEW)
                        .uid("t"),
                "cannot be kept in order");
        refused(
                in -> TableJoin.of(
                                in.forever(A),
                                in.forever(B).rekey(item -> "" + item.id()).uid("r"))
                        .onPrimaryKey()
                        .semi()
                        .uid("t"),
                "no rows could match");
        refused(
                in -> {
                    MultiJoin<Integer> join = MultiJoin.on(Types.INT);
                    join.left(in.forever(A));
                    join.left(in.forever(B));
                    return join.selectPerKey(rows -> 1).uid("t");
                },
                "one of them inner");
    }

    @Test
    void whatNeedsOldValuesRefusesAForgettingTable() {
        Function<Tables.Inputs, ChangelogTable<Integer, Item>> forgetting =
                in -> TableJoin.of(in.builder(A).retain(HOUR, OnExpiry.FORGET).uid("a"), in.forever(B))
                        .onPrimaryKey()
                        .semi()
                        .uid("derived");
        refused(in -> forgetting.apply(in).groupBy(Item::ref).count().uid("t"), "\"derived\" forgets");
        refused(in -> forgetting.apply(in).rekey(Item::ref).uid("t"), "OnExpiry.DELETE");
    }

    @Test
    void badRowsStopTheJobWithTheirCause() {
        fails(in -> in.forever(A), job -> job.send(A, Change.truncate(), 0), "acceptTruncates()");
        fails(
                in -> in.builder(A)
                        .orderByChangeVersions(HOUR)
                        .acceptTruncates()
                        .keepForever()
                        .uid("t"),
                job -> job.send(A, Change.truncate(), 0),
                "without a version");
        fails(
                in -> in.builder(A).retain(HOUR, OnExpiry.DELETE).uid("t"),
                job -> job.put(A, 1, 1, 1),
                "has no timestamp");
        fails(
                in -> in.forever(A).groupBy(Item::ref).sum(Item::value).uid("t"),
                job -> job.put(A, 1, 1, Integer.MAX_VALUE).put(A, 2, 1, 1),
                "2147483648 does not fit in Integer");
        fails(
                in -> TableJoin.of(in.forever(B), in.forever(A))
                        .onChildren(Item::ref)
                        .maxChildren(1)
                        .left((p, c) -> c.size())
                        .uid("t"),
                job -> job.put(B, 1, null, 0).put(A, 1, 1, 0).put(A, 2, 1, 0),
                "has 2 children, and the limit is 1");
    }

    @Test
    void anotherJoinTypeCannotTakeOverTheState() {
        fails(
                in -> TableJoin.of(in.forever(A), in.forever(B))
                        .onPrimaryKey()
                        .semi()
                        .uid("t"),
                job -> job.put(A, 1, 1, 1)
                        .upgrade(in -> TableJoin.of(in.forever(A), in.forever(B))
                                .onPrimaryKey()
                                .anti()
                                .uid("t")),
                "Cannot restore the state of \"table join (SEMI)\"");
    }

    private static void refused(Function<Tables.Inputs, ChangelogTable<?, ?>> job, String message) {
        assertThatThrownBy(() -> new Tables(job).close()).hasStackTraceContaining(message);
    }

    private static void fails(
            Function<Tables.Inputs, ChangelogTable<?, ?>> definition, Consumer<Tables> input, String message) {
        try (var job = new Tables(definition)) {
            assertThatThrownBy(() -> input.accept(job)).hasStackTraceContaining(message);
        }
    }
}

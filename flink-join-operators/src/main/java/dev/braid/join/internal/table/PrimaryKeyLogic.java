package dev.braid.join.internal.table;

import dev.braid.join.Joiner;
import dev.braid.join.JoinType;
import dev.braid.join.internal.table.Matching.Timed;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Effect;
import dev.braid.table.spi.FedTable;
import dev.braid.table.spi.Feed;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Results;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;
import dev.braid.table.spi.TableWiring;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Layout;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Joins two tables on their primary key. One subtask owns a key's two rows and its result. */
public final class PrimaryKeyLogic<L, R, O> extends TableLogic {
    private final Lane<Edit<O>> lane;
    private final Plan<L, R, O> plan;
    private final Matching<L, R, O> matching;
    private final Results<O> results;
    private final TableStore<L> left;
    private final TableStore<R> right;

    private record Plan<L, R, O>(
            TableSide<L> left, TableSide<R> right, JoinType type, Joiner<L, R, O> joiner, TypeInformation<O> resultType)
            implements Serializable {}

    private PrimaryKeyLogic(Lane<Edit<O>> lane, Plan<L, R, O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        this.plan = plan;
        matching = new Matching<>(lane, plan.type(), plan.joiner());
        results = Results.of(lane, plan.resultType());
        left = storing(0, plan.left().open(lane, gone -> leftChanged(gone, null)));
        right = storing(1, plan.right().open(lane, gone -> rightChanged(gone, null)));
    }

    public static <K, L, R, O> FedTable<K, O> wire(
            String uid,
            FedTable<K, L> left,
            FedTable<?, R> right,
            JoinType type,
            Joiner<L, R, O> joiner,
            TypeInformation<O> resultType) {
        var plan = new Plan<>(TableSide.of("left", left), TableSide.of("right", right), type, joiner, resultType);
        Feed<O> edits = new TableWiring(uid, new Layout("table join", 2, type.name()), left.keyType())
                .input(plan.left().label(), left.feed())
                .input(plan.right().label(), right.feed())
                .build(resultType, lane -> new PrimaryKeyLogic<>(lane, plan));
        return FedTable.settled(
                uid,
                edits,
                left.keyType(),
                resultType,
                left.rules().forgets() || right.rules().forgets());
    }

    @Override
    public Inlet<?> inlet(int input) {
        return input == 0 ? Changed.inlet(left, this::leftChanged) : Changed.inlet(right, this::rightChanged);
    }

    private void leftChanged(Effect effect, @Nullable Timed<L> row) throws Exception {
        Timed<R> partner = Timed.read(right, effect.key(), effect.time());
        boolean rulesOut = row == null && plan.type() != JoinType.RIGHT;
        settle(effect, row, partner, rulesOut, plan.right().rules().forgets() && partner == null);
    }

    private void rightChanged(Effect effect, @Nullable Timed<R> row) throws Exception {
        Timed<L> partner = Timed.read(left, effect.key(), effect.time());
        boolean rulesOut = plan.type() == JoinType.ANTI ? row != null : row == null && plan.type() != JoinType.LEFT;
        settle(effect, partner, row, rulesOut, plan.left().rules().forgets() && partner == null);
    }

    /**
     * Emits a key's result. A result made from a row that has been forgotten since stands until a change rules it out.
     *
     * @param rulesOut whether the change voids the earlier result whatever the other side held
     * @param partnerUnknown whether the other side may have had a row and forgotten it
     */
    private void settle(
            Effect effect,
            @Nullable Timed<L> ofLeft,
            @Nullable Timed<R> ofRight,
            boolean rulesOut,
            boolean partnerUnknown)
            throws Exception {
        Key key = effect.key();
        long time = Matching.timeOf(effect.time(), ofLeft, ofRight);
        boolean forgotten = effect.op() == Edit.Op.FORGET;
        boolean neither = ofLeft == null && ofRight == null;
        O result = forgotten ? null : matching.result(key, ofLeft, ofRight, time);
        if (forgotten || (result == null && partnerUnknown && !rulesOut)) {
            if (neither) {
                results.put(Edit.forget(key), time);
            } else if (!forgotten && effect.old() == null && bothForget()) {
                results.mayHaveSent(key);
            }
            return;
        }
        boolean sent = results.put(Edit.of(key, result).withSnapshot(effect.snapshot()), time);
        if (!sent && neither && rulesOut && effect.deletesUnknown()) {
            lane.emit(Edit.of(key, null), time);
        }
    }

    private boolean bothForget() {
        return plan.left().rules().forgets() && plan.right().rules().forgets();
    }
}

package dev.braid.join.internal.table;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.internal.table.Matching.Timed;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.ResultDeduplicator;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import dev.braid.table.spi.TableStore;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Joins two tables on their primary key. One subtask owns a key's two rows and its result. */
public final class PrimaryKeyLogic<L, R, O> extends TableLogic {
    private final Lane<KeyedChange<O>> lane;
    private final Plan<L, R, O> plan;
    private final Matching<L, R, O> matching;
    private final ResultDeduplicator<O> results;
    private final TableStore<L> left;
    private final TableStore<R> right;

    private record Plan<L, R, O>(
            TableSide<L> left, TableSide<R> right, JoinType type, Joiner<L, R, O> joiner, TypeInformation<O> resultType)
            implements Serializable {}

    private PrimaryKeyLogic(Lane<KeyedChange<O>> lane, Plan<L, R, O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        this.plan = plan;
        matching = new Matching<>(lane, plan.type(), plan.joiner());
        results = ResultDeduplicator.of(lane, plan.resultType());
        left = storing(0, plan.left().open(lane, gone -> leftChanged(gone, null)));
        right = storing(1, plan.right().open(lane, gone -> rightChanged(gone, null)));
    }

    public static <K, L, R, O> ChangeFeedTable<K, O> wire(
            String uid,
            ChangeFeedTable<K, L> left,
            ChangeFeedTable<?, R> right,
            JoinType type,
            Joiner<L, R, O> joiner,
            TypeInformation<O> resultType) {
        var plan = new Plan<>(TableSide.of("left", left), TableSide.of("right", right), type, joiner, resultType);
        ChangeFeed<O> feed = new TableOperatorBuilder(
                        uid, new StateSignature("table join", 2, type.name()), left.keyType())
                .input(plan.left().label(), left.feed())
                .input(plan.right().label(), right.feed())
                .build(resultType, lane -> new PrimaryKeyLogic<>(lane, plan));
        return ChangeFeedTable.settled(
                uid,
                feed,
                left.keyType(),
                resultType,
                left.rules().forgets() || right.rules().forgets());
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        return input == 0 ? Changed.inlet(left, this::leftChanged) : Changed.inlet(right, this::rightChanged);
    }

    private void leftChanged(TableEffect effect, @Nullable Timed<L> row) throws Exception {
        Timed<R> partner = Timed.read(right, effect.key(), effect.time());
        boolean rulesOut = row == null && plan.type() != JoinType.RIGHT;
        settle(effect, row, partner, rulesOut, plan.right().rules().forgets() && partner == null);
    }

    private void rightChanged(TableEffect effect, @Nullable Timed<R> row) throws Exception {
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
            TableEffect effect,
            @Nullable Timed<L> ofLeft,
            @Nullable Timed<R> ofRight,
            boolean rulesOut,
            boolean partnerUnknown)
            throws Exception {
        Key key = effect.key();
        long time = Matching.timeOf(effect.time(), ofLeft, ofRight);
        boolean forgotten = effect.op() == KeyedChange.Op.FORGET;
        boolean neither = ofLeft == null && ofRight == null;
        O result = forgotten ? null : matching.result(key, ofLeft, ofRight, time);
        if (forgotten || (result == null && partnerUnknown && !rulesOut)) {
            if (neither) {
                results.put(KeyedChange.forget(key), time);
            } else if (!forgotten && effect.old() == null && bothForget()) {
                results.mayHaveSent(key);
            }
            return;
        }
        boolean sent = results.put(KeyedChange.of(key, result).withSnapshot(effect.snapshot()), time);
        if (!sent && neither && rulesOut && effect.deletesUnknown()) {
            lane.emit(KeyedChange.of(key, null), time);
        }
    }

    private boolean bothForget() {
        return plan.left().rules().forgets() && plan.right().rules().forgets();
    }
}

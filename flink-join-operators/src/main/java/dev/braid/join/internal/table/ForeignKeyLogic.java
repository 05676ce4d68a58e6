package dev.braid.join.internal.table;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.JoinType;
import dev.braid.join.JoinedKey;
import dev.braid.join.Joiner;
import dev.braid.join.internal.table.Matching.Timed;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.DistinctLogic;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import dev.braid.table.spi.TableStore;
import dev.braid.ttl.Retention;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * The middle of a foreign-key join's three operators. A router has sent each left row here by its foreign key, to sit
 * beside the right row that it refers to. Answers carry the router's version, so the last operator, back under the left
 * key, can drop one that was overtaken. A row that moves leaves its old route in silence, so no delete flickers.
 */
public final class ForeignKeyLogic<L, R, O> extends TableLogic {
    private static final String LEFT = "left";

    private final Lane<KeyedChange<O>> lane;
    private final JoinType type;
    private final Matching<L, R, O> matching;
    private final RowsByRoute<L> left;
    private final TableStore<R> right;
    private final FanOuts<L> fanOuts;

    private record Plan<L, R, O>(TypeInformation<L> left, TableSide<R> right, JoinType type, Joiner<L, R, O> joiner)
            implements Serializable {}

    /** The two tables, the foreign key between them, and how long a result's version outlasts it. */
    public record Link<L, K, R>(
            ChangeFeedTable<?, L> left, KeySelector<L, K> foreignKey, ChangeFeedTable<K, R> right, Retention markers) {
        /** The key type is the left table's or, if the type has unmatched right rows, that of a {@link JoinedKey}. */
        public <J, O> ChangeFeedTable<J, O> wire(
                String uid,
                JoinType type,
                Joiner<L, R, O> joiner,
                TypeInformation<J> keyType,
                TypeInformation<O> resultType) {
            var plan = new Plan<>(left.valueType(), TableSide.of("right", right), type, joiner);
            ChangeFeed<L> routed = RouterLogic.wire(uid + "-routes", left, foreignKey, right.keyType());
            ChangeFeed<O> answers = new TableOperatorBuilder(
                            uid, new StateSignature("foreign-key join", 2, type.name()), right.keyType())
                    .input(LEFT, routed)
                    .input(plan.right().label(), right.feed())
                    .build(resultType, lane -> new ForeignKeyLogic<>(lane, plan));
            boolean forgets = left.rules().forgets()
                    || (type.emitsUnmatchedRight() && right.rules().forgets());
            FoldRules rules = new FoldRules(Retention.forever(), forgets, markers, false);
            return DistinctLogic.wire(ChangeFeedTable.raw(uid + "-results", answers, keyType, resultType, rules));
        }
    }

    private ForeignKeyLogic(Lane<KeyedChange<O>> lane, Plan<L, R, O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        type = plan.type();
        matching = new Matching<>(lane, type, plan.joiner());
        var stored = plan.right().openWithMembers(lane, LEFT, plan.left(), gone -> rightChanged(gone, null));
        left = stored.members();
        right = storing(1, stored.table());
        fanOuts = new FanOuts<>(lane, left, this::pass);
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<KeyedChange<L>> ofLeft = this::leftChanged;
        return input == 0 ? ofLeft : Changed.inlet(right, this::rightChanged);
    }

    @Override
    public boolean work(WorkBudget budget) throws Exception {
        return fanOuts.work(budget);
    }

    @Override
    public long workingFrom() {
        return fanOuts.earliest();
    }

    private void leftChanged(Key route, KeyedChange<L> change, long time) throws Exception {
        Timed<R> partner = null;
        if (!route.isNull()) {
            RowsByRoute.Swap swap = left.apply(change, time);
            if (swap.changesNothing()) {
                return;
            }
            boolean firstOrLast = swap.old() == null ? swap.size() == 1 : swap.size() == 0;
            boolean turnsPartner = type.emitsUnmatchedRight() && firstOrLast && change.op() != KeyedChange.Op.FORGET;
            partner = change.isUpsert() || turnsPartner ? Timed.read(right, route, time) : null;
            if (turnsPartner && partner != null) {
                answerUnmatched(route, swap.size() == 0 ? partner : null, time, change.snapshot());
            }
        }
        if (change.op() == KeyedChange.Op.FORGET) {
            emit(route, KeyedChange.<O>forget(resultKey(change.key())).withVersion(change.version()), time);
        } else if (change.op() != KeyedChange.Op.LEAVE) {
            Timed<L> row = Timed.of(change, time);
            answer(route, change.key(), change.version(), row, row == null ? null : partner, time, change.snapshot());
        }
    }

    private void rightChanged(TableEffect effect, @Nullable Timed<R> row) throws Exception {
        Key route = effect.key();
        if (effect.op() == KeyedChange.Op.FORGET) {
            if (type.emitsUnmatchedRight() && left.size(route) == 0) {
                emit(route, KeyedChange.forget(JoinedKeyType.ofRight(route)), effect.time());
            }
            return;
        }
        if (type.emitsUnmatchedRight()) {
            boolean unmatched = left.size(route) == 0;
            if (unmatched || effect.old() == null) {
                answerUnmatched(route, unmatched ? row : null, effect.time(), effect.snapshot());
            }
        }
        if (type.emitsPairs() || effect.old() == null || row == null) {
            fanOuts.start(route, effect.time());
        }
    }

    private FanOuts.Pass pass(Key route, long time) throws IOException {
        Timed<R> partner = Timed.read(right, route, time);
        return member -> {
            Timed<L> row = new Timed<>(left.decode(member.row()), member.time());
            answer(route, member.key(), member.version(), row, partner, time, false);
        };
    }

    private void answer(
            Key route,
            Key key,
            long version,
            @Nullable Timed<L> row,
            @Nullable Timed<R> partner,
            long changed,
            boolean snapshot)
            throws Exception {
        long time = Matching.timeOf(changed, row, partner);
        O result = matching.result(route, row, partner, time);
        emit(route, KeyedChange.of(resultKey(key), result).withVersion(version).withSnapshot(snapshot), time);
    }

    /** Only this subtask speaks of a right row that nothing refers to, so these answers need no version. */
    private void answerUnmatched(Key route, @Nullable Timed<R> row, long changed, boolean snapshot) throws Exception {
        long time = Matching.timeOf(changed, null, row);
        O result = matching.result(route, null, row, time);
        emit(route, KeyedChange.of(JoinedKeyType.ofRight(route), result).withSnapshot(snapshot), time);
    }

    private Key resultKey(Key leftKey) {
        return type.emitsUnmatchedRight() ? JoinedKeyType.ofLeft(leftKey) : leftKey;
    }

    private void emit(Key route, KeyedChange<O> answer, long time) {
        lane.emit(answer, lane.resultTime(lane.groups().of(route), time));
    }
}

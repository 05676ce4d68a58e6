package dev.braid.join.internal.table;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.StateSignature;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.internal.table.Matching.Timed;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.ResultDeduplicator;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import dev.braid.table.spi.TableStore;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Joins a parent to the list of its children, which a router has sent here by their parent's key. */
public final class NestedLogic<P, C, O> extends TableLogic {
    private static final String CHILDREN = "right";

    private final Lane<KeyedChange<O>> lane;
    private final Plan<P, C, O> plan;
    private final Matching<P, List<C>, O> matching;
    private final ResultDeduplicator<O> results;
    private final TableStore<P> parents;
    private final RowsByRoute<C> children;

    private record Plan<P, C, O>(
            TableSide<P> parents,
            TypeInformation<C> children,
            KeyCodec<?> childKeys,
            int maxChildren,
            JoinType type,
            Joiner<P, List<C>, O> joiner,
            TypeInformation<O> resultType)
            implements Serializable {}

    /** The two tables, and what ties a child to its parent. */
    public record Family<K, P, C>(
            ChangeFeedTable<K, P> parents,
            ChangeFeedTable<?, C> children,
            KeySelector<C, K> parentKey,
            int maxChildren) {
        public <O> ChangeFeedTable<K, O> wire(
                String uid, JoinType type, Joiner<P, List<C>, O> joiner, TypeInformation<O> resultType) {
            var plan = new Plan<>(
                    TableSide.of("left", parents),
                    children.valueType(),
                    children.keyCodec(),
                    maxChildren,
                    type,
                    joiner,
                    resultType);
            ChangeFeed<C> routed = RouterLogic.wire(uid + "-routes", children, parentKey, parents.keyType());
            ChangeFeed<O> feed = new TableOperatorBuilder(
                            uid, new StateSignature("nested join", 2, type.name()), parents.keyType())
                    .input(plan.parents().label(), parents.feed())
                    .input(CHILDREN, routed)
                    .build(resultType, lane -> new NestedLogic<>(lane, plan));
            return ChangeFeedTable.settled(
                    uid, feed, parents.keyType(), resultType, parents.rules().forgets());
        }
    }

    private record Child<C>(Key bytes, Object key, C row) {
        @SuppressWarnings("unchecked") // One table's keys are of one class.
        int compareTo(Child<C> other) {
            return key instanceof Comparable<?>
                    ? ((Comparable<Object>) key).compareTo(other.key)
                    : bytes.compareTo(other.bytes);
        }
    }

    private NestedLogic(Lane<KeyedChange<O>> lane, Plan<P, C, O> plan) throws Exception {
        super(lane);
        this.lane = lane;
        this.plan = plan;
        matching = new Matching<>(lane, plan.type(), plan.joiner());
        results = ResultDeduplicator.of(lane, plan.resultType());
        var stored = plan.parents().openWithMembers(lane, CHILDREN, plan.children(), gone -> parentChanged(gone, null));
        children = stored.members();
        parents = storing(0, stored.table());
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<KeyedChange<C>> ofChildren = this::childChanged;
        return input == 0 ? Changed.inlet(parents, this::parentChanged) : ofChildren;
    }

    private void parentChanged(TableEffect effect, @Nullable Timed<P> parent) throws Exception {
        if (parent != null) {
            answer(effect.key(), parent, effect.time(), effect.snapshot());
        } else if (!results.put(effect.toChange(null), effect.time()) && effect.deletesUnknown()) {
            lane.emit(effect.toChange(null), effect.time());
        }
    }

    private void childChanged(Key route, KeyedChange<C> change, long time) throws Exception {
        if (!route.isNull() && !children.apply(change, time).changesNothing()) {
            Timed<P> parent = Timed.read(parents, route, time);
            if (parent != null) {
                answer(route, parent, time, change.snapshot());
            }
        }
    }

    private void answer(Key key, Timed<P> parent, long changed, boolean snapshot) throws Exception {
        Timed<List<C>> family = childrenOf(key);
        long time = Matching.timeOf(changed, parent, family);
        boolean wanted = plan.type() == JoinType.LEFT || !family.row().isEmpty();
        O result = wanted ? matching.result(key, parent, family, time) : null;
        results.put(KeyedChange.of(key, result).withSnapshot(snapshot), time);
    }

    private Timed<List<C>> childrenOf(Key parent) throws IOException {
        List<Child<C>> found = new ArrayList<>();
        long latest = Times.START;
        try (Cursor<C> at = children.open(parent)) {
            if (at.size() > plan.maxChildren()) {
                throw new JobStoppedException("A parent in \"" + lane.context().uid() + "\" has " + at.size()
                        + " children, and the limit is " + plan.maxChildren() + ". Every change to one rebuilds the"
                        + " whole list: raise maxChildren(…), or use onForeignKey(…) for a row for each child");
            }
            for (boolean more = at.first(); more; more = at.next()) {
                RowsByRoute.Member member = RowsByRoute.Member.at(at);
                found.add(new Child<>(member.key(), plan.childKeys().decode(member.key()), at.row()));
                latest = Math.max(latest, member.time());
            }
        }
        found.sort(Child::compareTo);
        List<C> rows = new ArrayList<>(found.size());
        found.forEach(child -> rows.add(child.row()));
        return new Timed<>(rows, latest);
    }
}

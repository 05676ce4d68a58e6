package dev.braid.table.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.ResultDeduplicator;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableLogic;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Keeps the routed rows of each group, and emits the group's result when a change to them alters it. */
final class GroupLogic<X, R> extends TableLogic {
    static final String LABEL = "rows";

    private final Lane<KeyedChange<R>> lane;
    private final RowsByRoute<X> members;
    private final Fold<X, R> fold;
    private final ResultDeduplicator<R> results;
    private final KeyGroupCounter withoutKey;

    GroupLogic(
            Lane<KeyedChange<R>> lane,
            TypeInformation<X> partType,
            Fold.Factory<X, R> fold,
            TypeInformation<R> resultType)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.members = new RowsByRoute<>(lane, LABEL, partType);
        this.fold = fold.create(lane, members);
        this.results = ResultDeduplicator.of(lane, resultType);
        this.withoutKey = lane.metrics().of(LABEL).count("rowsWithoutKey");
    }

    @Override
    public RowReceiver<KeyedChange<X>> receiver(int input) {
        return this::accept;
    }

    private void accept(Key group, KeyedChange<X> change, long time) throws Exception {
        if (group.isNull()) {
            withoutKey.add(lane.groups().of(group), change.isUpsert() ? 1 : 0);
            return;
        }
        RowsByRoute.Swap swap = members.apply(change, time);
        if (!swap.changesNothing()) {
            results.put(
                    KeyedChange.<R>of(group, fold.update(group, change.key(), swap))
                            .withSnapshot(change.snapshot()),
                    time);
        }
    }
}

package dev.braid.table.internal;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Members;
import dev.braid.table.spi.Results;
import dev.braid.table.spi.TableLogic;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Keeps the routed rows of each group, and emits the group's result when a change to them alters it. */
final class GroupLogic<X, R> extends TableLogic {
    static final String LABEL = "rows";

    private final Lane<Edit<R>> lane;
    private final Members<X> members;
    private final Fold<X, R> fold;
    private final Results<R> results;
    private final Column withoutKey;

    GroupLogic(Lane<Edit<R>> lane, TypeInformation<X> partType, Fold.Factory<X, R> fold, TypeInformation<R> resultType)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.members = new Members<>(lane, LABEL, partType);
        this.fold = fold.create(lane, members);
        this.results = Results.of(lane, resultType);
        this.withoutKey = lane.meters().of(LABEL).count("rowsWithoutKey");
    }

    @Override
    public Inlet<Edit<X>> inlet(int input) {
        return this::accept;
    }

    private void accept(Key group, Edit<X> edit, long time) throws Exception {
        if (group.isNull()) {
            withoutKey.add(lane.groups().of(group), edit.isUpsert() ? 1 : 0);
            return;
        }
        Members.Swap swap = members.apply(edit, time);
        if (!swap.changesNothing()) {
            results.put(Edit.<R>of(group, fold.update(group, edit.key(), swap)).withSnapshot(edit.snapshot()), time);
        }
    }
}

package dev.braid.table.internal;

import dev.braid.ttl.internal.core.Core;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.pages.Column;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Keeps the routed rows of each group, and emits the group's result when a change to them alters it. */
final class GroupLogic<X, R> extends TableLogic {
    static final String LABEL = "rows";

    private final Core<Edit<R>> core;
    private final Members<X> members;
    private final Fold<X, R> fold;
    private final Results<R> results;
    private final Column withoutKey;

    GroupLogic(Core<Edit<R>> core, TypeInformation<X> partType, Fold.Factory<X, R> fold, TypeInformation<R> resultType)
            throws Exception {
        super(core);
        this.core = core;
        this.members = new Members<>(core, LABEL, partType);
        this.fold = fold.create(core, members);
        this.results = Results.of(core, resultType);
        this.withoutKey = core.meters().of(LABEL).count("rowsWithoutKey");
    }

    @Override
    public Inlet<Edit<X>> inlet(int input) {
        return this::accept;
    }

    private void accept(Key group, Edit<X> edit, long time) throws Exception {
        if (group.isNull()) {
            withoutKey.add(core.storage().groups().of(group), edit.isUpsert() ? 1 : 0);
            return;
        }
        Members.Swap swap = members.apply(edit, time);
        if (!swap.changesNothing()) {
            results.put(Edit.<R>of(group, fold.update(group, edit.key(), swap)).withSnapshot(edit.snapshot()), time);
        }
    }
}

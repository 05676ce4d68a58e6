package dev.braid.table.internal;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.StateSignature;
import dev.braid.table.OnCollision;
import dev.braid.table.UnnamedTable;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.PendingTable;
import dev.braid.table.spi.ResultDeduplicator;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.RowsByRoute;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableOperatorBuilder;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Keeps every row that a router has sent to a new key, and emits one of them. Without a choice there must be one. */
public final class RekeyLogic<V> extends TableLogic {
    private static final String LABEL = "rows";

    private final Lane<KeyedChange<V>> lane;
    private final @Nullable OnCollision<V> choice;
    private final RowsByRoute<V> members;
    private final ResultDeduplicator<V> results;
    private final Collisions<V> collisions;
    private final KeyGroupCounter withoutKey;

    private RekeyLogic(
            Lane<KeyedChange<V>> lane,
            TypeInformation<?> keyType,
            TypeInformation<V> type,
            @Nullable OnCollision<V> choice)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.choice = choice;
        members = new RowsByRoute<>(lane, LABEL, type);
        results = ResultDeduplicator.of(lane, type);
        collisions =
                new Collisions<>(lane, members, new KeyCodec<>(lane.context().serializer(keyType)), choice == null);
        withoutKey = lane.metrics().of(LABEL).count("rowsWithoutKey");
    }

    public static <N, V> UnnamedTable<N, V> wire(
            ChangeFeedTable<?, V> table,
            KeySelector<V, N> key,
            TypeInformation<N> keyType,
            @Nullable OnCollision<V> choice) {
        table.refuseForgetting("re-keying");
        UserCode.shippable(key, "key selector", table.feed().stream());
        Objects.requireNonNull(keyType, "keyType");
        if (choice != null) {
            UserCode.requireSerializable(choice, "choice of rekey()");
        }
        return new PendingTable<>("rekey", table.valueType(), (uid, type) -> {
            ChangeFeed<V> feed = new TableOperatorBuilder(uid, new StateSignature("grouping", 2, "rekey"), keyType)
                    .input(LABEL, RouterLogic.wire(uid + "-routes", table, key, keyType))
                    .build(type, lane -> new RekeyLogic<>(lane, keyType, type, choice));
            return ChangeFeedTable.settled(uid, feed, keyType, type, false);
        });
    }

    @Override
    public RowReceiver<KeyedChange<V>> receiver(int input) {
        return this::accept;
    }

    private void accept(Key key, KeyedChange<V> change, long time) throws Exception {
        if (key.isNull()) {
            withoutKey.add(lane.groups().of(key), change.isUpsert() ? 1 : 0);
            return;
        }
        RowsByRoute.Swap swap = members.apply(change, time);
        collisions.changed(key, swap, time);
        if (!swap.changesNothing()) {
            results.put(KeyedChange.of(key, chosen(key)).withSnapshot(change.snapshot()), time);
        }
    }

    private @Nullable V chosen(Key key) throws Exception {
        try (Cursor<V> rows = members.open(key)) {
            if (!rows.first()) {
                return null;
            }
            V kept = rows.row();
            while (choice != null && !(choice instanceof AnyRow<V>) && rows.next()) {
                V other = rows.row();
                kept = choice.prefers(other, kept) ? other : kept;
            }
            return kept;
        }
    }

    /** A job that resumes with a choice applies it to the keys that it had found shared. */
    @Override
    public boolean work(WorkBudget budget) throws Exception {
        return choice == null
                || collisions.dismiss(
                        budget,
                        (key, time) -> results.put(
                                KeyedChange.of(key, chosen(key)),
                                lane.beginOwnChange(lane.groups().of(key), time)));
    }

    @Override
    public void settled(long through) throws Exception {
        collisions.stopIfAnyStands(through);
    }
}

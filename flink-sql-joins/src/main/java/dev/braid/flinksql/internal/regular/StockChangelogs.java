package dev.braid.flinksql.internal.regular;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.StockStateType;
import dev.braid.flinksql.internal.common.StockRows;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Moves the rows of Flink's regular join into the {@link KeyTrees}. Flink keeps a side as a value of its row, as a map
 * from the unique key to the row, or as a map from the row to its copies. The number of partners follows the row or the
 * copies where the side counts them, and the time of writing goes first where it has a TTL.
 */
final class StockChangelogs implements StockEntry.Reader {
    private final KeyTrees trees;
    private final SideRows side;
    private final List<Integer> nullFilter;
    private final boolean isMap;
    private final boolean hasTtl;
    private final boolean hasPartners;
    private final StockRows.StoredRows rows;

    private StockChangelogs(
            StockState.Declaration state,
            StockRows stock,
            KeyTrees trees,
            SideRows side,
            SqlRegularJoin plan,
            ChangelogResults results) {
        InternalTypeInfo<RowData> type =
                side.isLeft ? plan.types().left() : plan.types().right();
        this.nullFilter = plan.nullFilter();
        this.trees = trees;
        this.side = side;
        this.hasPartners = results.standsAlone(side);
        isMap = side.plan.identity() != ChangelogSide.Identity.JOIN_KEY;
        StockStateType value = isMap ? state.type().part(1) : state.type();
        hasTtl = value.hasTtl();
        StockStateType first = hasPartners ? value.withoutTtl().part(0) : value.withoutTtl();
        if (side.isUnique()) {
            rows = stock.rows(side.isLeft ? 0 : 1, first, type);
        } else {
            first.readerFor(IntSerializer.INSTANCE);
            rows = stock.rows(side.isLeft ? 0 : 1, state.type().part(0), type);
        }
    }

    static void takeOver(OperatorContext<?> context, SqlRegularJoin plan, KeyTrees trees, ChangelogResults results) {
        StockRows.takeOver(context, Set.of(), (state, stock) -> switch (state.name()) {
            case "left-records" -> new StockChangelogs(state, stock, trees, trees.left, plan, results);
            case "right-records" -> new StockChangelogs(state, stock, trees, trees.right, plan, results);
            default -> null;
        });
    }

    @Override
    public void read(StockEntry entry) throws Exception {
        DataInputDeserializer value = entry.value();
        if (isMap && value.readBoolean()) {
            return;
        }
        long written = hasTtl ? value.readLong() : trees.expiry.now();
        RowData row = rows.read(entry, side.isUnique() ? value : entry.mapKey());
        long copies = side.isUnique() ? 1 : value.readInt();
        long partners = hasPartners ? value.readInt() : 0;
        if (nullFilter.stream().noneMatch(((RowData) entry.stockKey())::isNullAt)) {
            try (Cursor<?> at = trees.open(entry.key())) {
                side.put(entry.key(), at, side.locate(at, row), 0, copies, partners, written);
                trees.expiry.schedule(entry.key(), at, side, written);
            }
        }
    }
}

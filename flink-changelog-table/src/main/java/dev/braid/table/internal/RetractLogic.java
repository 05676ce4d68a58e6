package dev.braid.table.internal;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.state.StateSignature;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableEffect;
import dev.braid.table.spi.TableEntries;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns a table into the four kinds of changelog row of Flink's Table API, with old rows from state. */
public final class RetractLogic extends TableLogic {
    private static final String LABEL = "table";

    private final Lane<Row> lane;
    private final TableStore<Row> store;

    private RetractLogic(Lane<Row> lane, TypeInformation<Row> type, FoldRules rules) throws Exception {
        super(lane);
        this.lane = lane;
        store = storing(
                0,
                new TableStore<>(lane, LABEL, type, rules, TableEntries.Placement.OWN, gone -> send(gone, null))
                        .ofInput(LABEL));
    }

    public static DataStream<Row> wire(ChangeFeedTable<?, Row> table, String uid) {
        TypeInformation<Row> type = table.valueType();
        FoldRules rules = table.rules();
        return new OperatorBuilder(uid, new StateSignature("changelog rows", 1, ""), table.keyType())
                .orderedInput(LABEL, table.keyedChanges(), KeyedChange::key, 0)
                .build(type, context -> new RetractLogic(new Lane<>(context), type, rules));
    }

    @Override
    public RowReceiver<KeyedChange<Row>> receiver(int input) {
        return (key, change, time) -> {
            TableEffect effect = change.isHistory() ? null : store.accept(change, time);
            if (effect != null) {
                send(effect, change.value());
            }
        };
    }

    private void send(TableEffect effect, @Nullable Row now) throws IOException {
        if (effect.old() != null) {
            send(store.decode(effect.old()), now == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, effect);
        }
        if (now != null) {
            send(now, effect.old() == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, effect);
        }
    }

    private void send(Row row, RowKind kind, TableEffect effect) {
        row.setKind(kind);
        lane.emit(row, effect.time());
    }
}

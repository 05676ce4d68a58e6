package dev.braid.table.internal;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Effect;
import dev.braid.table.spi.Entries;
import dev.braid.table.spi.FedTable;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;

import dev.braid.engine.operator.Wiring;
import dev.braid.engine.state.Layout;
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

    private RetractLogic(Lane<Row> lane, TypeInformation<Row> type, Rules rules) throws Exception {
        super(lane);
        this.lane = lane;
        store = storing(
                0,
                new TableStore<>(lane, LABEL, type, rules, Entries.Placement.OWN, gone -> send(gone, null))
                        .ofInput(LABEL));
    }

    public static DataStream<Row> wire(FedTable<?, Row> table, String uid) {
        TypeInformation<Row> type = table.valueType();
        Rules rules = table.rules();
        return new Wiring(uid, new Layout("changelog rows", 1, ""), table.keyType())
                .orderedInput(LABEL, table.edits(), Edit::key, 0)
                .build(type, core -> new RetractLogic(new Lane<>(core), type, rules));
    }

    @Override
    public Inlet<Edit<Row>> inlet(int input) {
        return (key, edit, time) -> {
            Effect effect = edit.isHistory() ? null : store.accept(edit, time);
            if (effect != null) {
                send(effect, edit.value());
            }
        };
    }

    private void send(Effect effect, @Nullable Row now) throws IOException {
        if (effect.old() != null) {
            send(store.decode(effect.old()), now == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, effect);
        }
        if (now != null) {
            send(now, effect.old() == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, effect);
        }
    }

    private void send(Row row, RowKind kind, Effect effect) {
        row.setKind(kind);
        lane.emit(row, effect.time());
    }
}

package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.state.StateSignature;
import dev.braid.table.internal.IdleSource;
import dev.braid.table.internal.Lanes;
import dev.braid.table.internal.TableNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Adds a {@link TableLogic} to a job, as an operator that can keep its table's history. */
public final class TableOperatorBuilder {
    private final String uid;
    private final TypeInformation<?> keyType;
    private final OperatorBuilder wiring;
    private final List<Input<?>> inputs = new ArrayList<>();

    private record Input<V>(String label, ChangeFeed<V> feed, boolean broadcast) {}

    public TableOperatorBuilder(String uid, StateSignature signature, TypeInformation<?> keyType) {
        this.uid = uid;
        this.keyType = keyType;
        this.wiring = new OperatorBuilder(uid, signature, keyType);
    }

    /** Each change goes to the subtask of its route, which is its key unless a router has sent it. */
    public <V> TableOperatorBuilder input(String label, ChangeFeed<V> feed) {
        wiring.orderedInput(label, feed.stream(), KeyedChange::route, 0);
        inputs.add(new Input<>(label, feed, false));
        return this;
    }

    public <V> TableOperatorBuilder broadcastInput(String label, ChangeFeed<V> feed) {
        wiring.unkeyedInput(label, feed.stream().broadcast());
        inputs.add(new Input<>(label, feed, true));
        return this;
    }

    public <V> ChangeFeed<V> build(TypeInformation<V> type, TableLogic.Factory<V> logic) {
        return build(type, null, logic);
    }

    /** For an operator whose changes have a route that follows from their row. */
    <V> ChangeFeed<V> build(
            TypeInformation<V> type, @Nullable KeySelector<V, Key> routeOfRow, TableLogic.Factory<V> logic) {
        TableNode node = new TableNode(inputs.stream()
                .map(input ->
                        new TableNode.Port(input.feed().type(), input.feed().sourceRules(), input.broadcast()))
                .toList());
        DataStream<KeyedChange<V>> changes =
                wiring.build(new KeyedChangeType<>(type, routeOfRow), context -> new Lanes<>(context, node, logic));
        for (int index = 0; index < inputs.size(); index++) {
            Input<?> input = inputs.get(index);
            TableNode origin = input.feed().origin();
            if (origin != null) {
                node.reads(origin);
            } else {
                node.reads(new IdleSource<>(
                        uid + "-" + input.label() + "-time", input.feed(), keyType, input.broadcast(), changes, index));
            }
        }
        return new ChangeFeed<>(changes, type, node, null);
    }
}

package dev.braid.flinksql.differential;

import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.Wiring;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** A planned operator with its keys and shuffles, cut out of its job so that a driver can feed it. */
final class PlannedStep {
    static final String UID = "step";
    static final Outlet<RowData> RESULTS = new Outlet<>("results");

    final List<Inlet<RowData>> inlets = new ArrayList<>();

    private final Transformation<RowData> step;
    private final List<String> resultColumns;
    private final RowData.FieldGetter[] getters;

    @SuppressWarnings("unchecked") // Flink SQL's steps take RowData.
    PlannedStep(Transformation<RowData> step) {
        this.step = step;
        for (Transformation<?> input : step.getInputs()) {
            inlets.add(new Inlet<>("input " + inlets.size(), (TypeInformation<RowData>) input.getOutputType()));
        }
        RowType results = rowType(step.getOutputType());
        resultColumns = results.getFieldNames();
        getters = new RowData.FieldGetter[results.getFieldCount()];
        Arrays.setAll(
                getters, at -> RowData.createFieldGetter(results.getTypeAt(at).copy(true), at));
    }

    String description() {
        return step.getDescription();
    }

    List<String> resultColumns() {
        return resultColumns;
    }

    StreamOperatorFactory<RowData> factory() {
        return step instanceof TwoInputTransformation<?, ?, RowData> two
                ? two.getOperatorFactory()
                : ((OneInputTransformation<?, RowData>) step).getOperatorFactory();
    }

    @SuppressWarnings("unchecked") // Flink SQL's steps take RowData.
    void wire(Wiring job) {
        List<Transformation<RowData>> inputs = new ArrayList<>();
        StreamExecutionEnvironment env = null;
        for (Inlet<RowData> inlet : inlets) {
            DataStream<RowData> rows = job.input(inlet);
            var shuffle = (PartitionTransformation<RowData>) step.getInputs().get(inputs.size());
            inputs.add(new PartitionTransformation<>(rows.getTransformation(), shuffle.getPartitioner()));
            env = rows.getExecutionEnvironment();
        }
        boolean isSingle =
                ((PartitionTransformation<?>) inputs.get(0)).getPartitioner() instanceof GlobalPartitioner<?>;
        Transformation<RowData> copy = copy(inputs, isSingle ? 1 : env.getParallelism());
        copy.setMaxParallelism(step.getMaxParallelism() == 1 ? 1 : 8);
        copy.setUid(UID);
        job.output(RESULTS, new DataStream<>(env, copy));
    }

    @SuppressWarnings("unchecked") // Flink SQL's steps take RowData.
    private Transformation<RowData> copy(List<Transformation<RowData>> inputs, int parallelism) {
        if (inputs.size() == 1) {
            var planned = (OneInputTransformation<RowData, RowData>) step;
            var copy = new OneInputTransformation<>(inputs.get(0), UID, factory(), step.getOutputType(), parallelism);
            copy.setStateKeySelector(planned.getStateKeySelector());
            copy.setStateKeyType(planned.getStateKeyType());
            return copy;
        }
        var planned = (TwoInputTransformation<RowData, RowData, RowData>) step;
        var copy = new TwoInputTransformation<>(
                inputs.get(0), inputs.get(1), UID, factory(), step.getOutputType(), parallelism);
        copy.setStateKeySelectors(planned.getStateKeySelector1(), planned.getStateKeySelector2());
        copy.setStateKeyType(planned.getStateKeyType());
        return copy;
    }

    RowData encode(int input, SqlChange change) {
        List<RowType.RowField> columns = rowType(inlets.get(input).type()).getFields();
        GenericRowData row = new GenericRowData(change.kind(), columns.size());
        for (int at = 0; at < columns.size(); at++) {
            String name = columns.get(at).getName();
            Object value = change.fields().get(name);
            if (name.equals("lp") || name.equals("rp")) {
                value = TimestampData.fromEpochMillis(0);
            } else if (!change.fields().containsKey(name)) {
                throw new IllegalArgumentException("The planner has added the column " + name + " to " + columns);
            } else if (name.equals("lt") || name.equals("rt")) {
                value = TimestampData.fromEpochMillis((Long) value);
            }
            row.setField(at, value instanceof String text ? StringData.fromString(text) : value);
        }
        return row;
    }

    SqlChange decode(RowData result) {
        Map<String, Object> fields = new HashMap<>();
        for (int at = 0; at < getters.length; at++) {
            Object value = getters[at].getFieldOrNull(result);
            if (value instanceof TimestampData time) {
                value = time.getMillisecond();
            }
            fields.put(resultColumns.get(at), value instanceof StringData text ? text.toString() : value);
        }
        return new SqlChange(result.getRowKind(), fields);
    }

    private static RowType rowType(TypeInformation<RowData> type) {
        return ((InternalTypeInfo<RowData>) type).toRowType();
    }
}

package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.view.Aggregate;
import java.io.IOException;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The three kinds of aggregate, and the ways to choose what one sees. */
public final class Accumulations {
    private Accumulations() {}

    /** An aggregate that needs its accumulator alone. */
    public record Folded<T, A, R>(String kind, Aggregate.Fold<T, A, R> fold, TypeInformation<A> accumulatorType)
            implements Accumulation<T, A, R> {
        @Override
        public void open(OperatorContext<?> context) throws Exception {
            context.adopt(fold);
        }

        @Override
        public A empty() {
            return fold.empty();
        }

        @Override
        public A add(A accumulator, T row, long weight, GroupValues values) throws Exception {
            return fold.add(accumulator, row, weight);
        }

        @Override
        public boolean merges() {
            return fold instanceof Aggregate.MergingFold<?, ?, ?>;
        }

        @Override
        public A merge(A accumulator, GroupValues values, A other, GroupValues othersValues) throws Exception {
            return ((Aggregate.MergingFold<T, A, R>) fold).merge(accumulator, other);
        }

        @Override
        public @Nullable R result(A accumulator, GroupValues values) throws Exception {
            return fold.result(accumulator);
        }
    }

    /** The value of the first row in an order. If rows can be retracted, all values are kept. */
    public record First<T, V>(
            Ordering<T> order, KeySelector<T, V> value, TypeInformation<V> valueType, boolean insertsOnly)
            implements Accumulation<T, Boolean, V> {
        @Override
        public String kind() {
            return "first by " + order.describe() + (insertsOnly ? ", of inserts" : "");
        }

        @Override
        public Accumulation<T, Boolean, V> ofInserts() {
            return new First<>(order, value, valueType, true);
        }

        @Override
        public TypeInformation<Boolean> accumulatorType() {
            return Types.BOOLEAN;
        }

        @Override
        public void open(OperatorContext<?> context) throws Exception {
            order.open(context);
            context.adopt(value);
        }

        @Override
        public Boolean empty() {
            return false;
        }

        @Override
        public Boolean add(Boolean unused, T row, long weight, GroupValues values) throws Exception {
            V selected = value.getKey(row);
            if (selected != null && insertsOnly) {
                values.keepLeast(order.bytes(row), selected);
            } else if (selected != null) {
                values.add(order.bytes(row), selected, weight);
            }
            return unused;
        }

        @Override
        public boolean merges() {
            return insertsOnly;
        }

        @Override
        public Boolean merge(Boolean unused, GroupValues values, Boolean other, GroupValues othersValues)
                throws IOException {
            values.keepLeastOf(othersValues);
            return unused;
        }

        @Override
        @SuppressWarnings("unchecked") // Nothing else is added to these values.
        public @Nullable V result(Boolean unused, GroupValues values) throws IOException {
            return (V) values.first();
        }
    }

    /** Passes on a selected value unless it is null; if {@code distinct}, only as it appears and goes. */
    public record Selected<T, V, A, R>(KeySelector<T, V> value, boolean distinct, Accumulation<V, A, R> inner)
            implements Accumulation<T, A, R> {
        @Override
        public String kind() {
            return distinct ? "distinct " + inner.kind() : inner.kind();
        }

        @Override
        public Accumulation<T, A, R> ofInserts() {
            return new Selected<>(value, distinct, inner.ofInserts());
        }

        @Override
        public TypeInformation<A> accumulatorType() {
            return inner.accumulatorType();
        }

        @Override
        public TypeInformation<?> valueType() {
            return inner.valueType();
        }

        @Override
        public void open(OperatorContext<?> context) throws Exception {
            context.adopt(value instanceof Passing<?> passing ? passing.filter() : value);
            inner.open(context);
        }

        @Override
        public A empty() {
            return inner.empty();
        }

        @Override
        public A add(A accumulator, T row, long weight, GroupValues values) throws Exception {
            V selected = value.getKey(row);
            if (selected == null) {
                return accumulator;
            }
            long change = distinct ? values.count(Ordering.identity(selected), weight) : weight;
            return change == 0 ? accumulator : inner.add(accumulator, selected, change, scope(values));
        }

        /** Of a distinct value only its identity is kept, which is enough for a count alone. */
        @Override
        public boolean merges() {
            return distinct ? inner.kind().equals(Sums.COUNT) && inner instanceof Folded<?, ?, ?> : inner.merges();
        }

        @Override
        @SuppressWarnings({"unchecked", "NullAway"}) // A count never looks at its value.
        public A merge(A accumulator, GroupValues values, A other, GroupValues othersValues) throws Exception {
            return distinct
                    ? inner.add(accumulator, null, values.countAllOf(othersValues), scope(values))
                    : inner.merge(accumulator, values, other, othersValues);
        }

        @Override
        public @Nullable R result(A accumulator, GroupValues values) throws Exception {
            return inner.result(accumulator, scope(values));
        }

        private GroupValues scope(GroupValues values) {
            return distinct ? values.inner() : values;
        }
    }

    /** Selects the row itself, if it passes. */
    public record Passing<T>(FilterFunction<T> filter) implements KeySelector<T, T> {
        @Override
        public @Nullable T getKey(T row) throws Exception {
            return filter.filter(row) ? row : null;
        }
    }
}

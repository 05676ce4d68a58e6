package dev.braid.join;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.SharedShuffle;
import dev.braid.engine.operator.Unions;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.report.Claims;
import dev.braid.engine.types.InferredTypes;
import dev.braid.join.internal.enrich.SelectedResults;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Enriches each row of a stream, called a fact, from several tables, in the order in which they are added. Each table
 * has an ordinary {@link LookupJoin} or {@link TemporalJoin}, with all its settings, whose key may come from the fact
 * or from an earlier table's row. A fact has one result if it finds a row of every inner table, and the result carries
 * the fact's time.
 *
 * <pre>{@code
 * MultiEnrichment<Payment> enrich = MultiEnrichment.of(payments).uid("details");
 * var card = enrich.inner(facts -> LookupJoin.of(facts, cards).on(row -> row.fact().card()).uid("card"));
 * var customer = enrich.left(
 *         facts -> LookupJoin.of(facts, customers).on(row -> row.get(card).customer()).uid("customer"));
 * EnrichmentResult<Payment, Detail> details =
 *         enrich.select(row -> new Detail(row.fact().id(), row.get(customer), row.miss(customer)));
 * }</pre>
 *
 * <p>Partitioned joins that follow each other share one shuffle if they are given the same selector object in
 * {@link Enrichment#on}. Across a restore a table may be added after the last, but a change of order is refused.
 *
 * @param <F> the facts
 */
public final class MultiEnrichment<F> {
    private static final String KIND = "multi-enrichment";

    private final DataStream<F> facts;
    private final List<Added<F, ?>> tables = new ArrayList<>();
    private @Nullable String uid;
    private boolean selected;

    /** Zero for the job's default. */
    private int parallelism;

    /**
     * Says how the facts of a {@link MultiEnrichment} find their row in one table.
     *
     * @param <F> the facts
     * @param <V> the table's rows
     */
    @FunctionalInterface
    public interface Definition<F, V> {
        /**
         * Builds the join to one table. It is called once, by {@link MultiEnrichment#select}.
         *
         * @param facts the facts, with the rows of the earlier tables
         * @return a join of exactly this stream to the table, with its key and its uid, but without a last call such as
         *     {@code inner}
         */
        Enrichment<EnrichedFact<F>, ?, V, ?> join(DataStream<EnrichedFact<F>> facts);
    }

    /**
     * A handle on one table of a {@link MultiEnrichment}, with which {@link EnrichedFact#get} reads that table's row.
     *
     * @param <V> the table's rows
     */
    @SuppressWarnings({"UnusedTypeParameter", "serial"}) // It gives EnrichedFact.get its type. The list serializes.
    public static final class Input<V extends @Nullable Object> implements Serializable {
        private static final long serialVersionUID = 1L;

        /** The joins up to and including this table's. Empty until that join is in the job and its uid is known. */
        List<EnrichedFact.Step> steps = List.of();

        private Input() {}
    }

    private record Added<F, V>(Definition<F, V> definition, Input<?> input, boolean inner) {}

    private MultiEnrichment(DataStream<F> facts) {
        this.facts = Objects.requireNonNull(facts, "facts");
    }

    /**
     * Starts an enrichment of a stream from several tables.
     *
     * @param facts the stream. It needs timestamps if any table is read by a {@link TemporalJoin}
     * @param <F> the facts
     * @return a builder that needs a uid and at least one table
     */
    public static <F> MultiEnrichment<F> of(DataStream<F> facts) {
        return new MultiEnrichment<>(facts);
    }

    /**
     * Sets the name with which the uids of the steps around the joins start. It is required. Each join keeps its state
     * under its own uid.
     *
     * @param id a name that is unique in the job
     * @return this builder
     * @throws IllegalStateException if the uid is blank, or {@link #select} has been called
     */
    public MultiEnrichment<F> uid(String id) {
        requireOpen();
        uid = OperatorBuilder.requireUid(id, KIND);
        return this;
    }

    /**
     * Sets the parallelism of every join and of the result function. The default is the job's.
     *
     * @param subtasks the parallelism
     * @return this builder
     * @throws IllegalArgumentException if it is not positive
     * @throws IllegalStateException if {@link #select} has been called
     */
    public MultiEnrichment<F> parallelism(int subtasks) {
        requireOpen();
        if (subtasks < 1) {
            throw new IllegalArgumentException("The parallelism " + subtasks + " is not positive; use 1 or more");
        }
        parallelism = subtasks;
        return this;
    }

    /**
     * Adds a table without whose row a fact has no result, and goes to no later table. Such facts are only counted.
     *
     * @param join builds the join to the table
     * @param <V> the table's rows
     * @return a handle with which later steps read the table's row
     * @throws IllegalStateException if {@link #select} has been called
     */
    public <V> Input<V> inner(Definition<F, V> join) {
        Input<V> input = new Input<>();
        add(join, input, true);
        return input;
    }

    /**
     * Adds a table whose row may be missing. The fact then goes on with a null row, and {@link EnrichedFact#miss} says
     * why.
     *
     * @param join builds the join to the table
     * @param <V> the table's rows
     * @return a handle with which later steps read the table's row
     * @throws IllegalStateException if {@link #select} has been called
     */
    public <V> Input<@Nullable V> left(Definition<F, V> join) {
        Input<@Nullable V> input = new Input<>();
        add(join, input, false);
        return input;
    }

    /**
     * Adds the joins to the job, and makes a result of each fact that has been through them all.
     *
     * @param result makes a fact's result, or returns null for none
     * @param <O> the results
     * @return the results, and the facts that any of the joins has found late
     * @throws IllegalStateException if there is no uid or no table, if it has been called before, or if one of the
     *     joins lacks a setting or has settings that contradict each other
     * @throws IllegalArgumentException if a table is joined to another stream than the one that its definition was
     *     given
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <O> EnrichmentResult<F, O> select(MapFunction<EnrichedFact<F>, O> result) {
        requireOpen();
        String id = OperatorBuilder.requireUid(uid, KIND);
        if (tables.isEmpty()) {
            throw new IllegalStateException("This " + KIND + " has no table. Add one with inner(…) or left(…)");
        }
        UserCode.shippable(result, "result function", facts);
        selected = true;
        var chain = new Chain(id);
        tables.forEach(chain::join);
        TypeInformation<O> type =
                InferredTypes.portable(TypeExtractor.getMapReturnTypes(result, null, "the " + KIND + " " + id, true));
        SingleOutputStreamOperator<O> output = SelectedResults.of(chain.rows, result, type)
                .name(KIND + " " + id)
                .uid(id);
        DataStream<F> late = chain.late.stream().reduce(MultiEnrichment::both).orElseThrow();
        return new EnrichmentResult<>(sized(output), () -> late);
    }

    private <V> void add(Definition<F, V> join, Input<?> input, boolean inner) {
        requireOpen();
        tables.add(new Added<>(Objects.requireNonNull(join, "join"), input, inner));
    }

    private void requireOpen() {
        if (selected) {
            throw new IllegalStateException("select(…) has already added this " + KIND + " to the job. Make it the"
                    + " last call, and make it once; its output can have any number of readers");
        }
    }

    private <T> SingleOutputStreamOperator<T> sized(SingleOutputStreamOperator<T> operator) {
        return parallelism == 0 ? operator : operator.setParallelism(parallelism);
    }

    @SuppressWarnings("unchecked") // Flink's varargs.
    private static <T> DataStream<T> both(DataStream<T> one, DataStream<T> other) {
        return one.union(other);
    }

    /** Each branch of a union is wrapped where it runs, so that this adds no shuffle and merges no watermarks. */
    private static <F> DataStream<EnrichedFact<F>> wrapped(DataStream<F> stream, EnrichedFactType<F> type, String id) {
        if (Unions.isUnion(stream)) {
            return Unions.mapBranches(stream, (branch, index) -> wrapped(branch, type, id + "-" + index));
        }
        SingleOutputStreamOperator<EnrichedFact<F>> rows =
                stream.map(EnrichedFact::of, type).name(id).uid(id);
        rows.getTransformation()
                .setParallelism(
                        stream.getParallelism(), stream.getTransformation().isParallelismConfigured());
        return rows;
    }

    private static <F, V> ReasonJoiner<EnrichedFact<F>, V, EnrichedFact<F>> appending(Input<?> input, boolean inner) {
        return (fact, row, miss) -> inner && miss != null ? null : fact.with(input, new EnrichedFact.Answer(row, miss));
    }

    /** The joins that have been added to the job so far. */
    private final class Chain {
        private final String id;
        private final List<DataStream<F>> late = new ArrayList<>();
        private EnrichedFactType<F> type = new EnrichedFactType<>(facts.getType());
        private DataStream<EnrichedFact<F>> rows;
        private @Nullable Object lastKey;

        Chain(String id) {
            this.id = id;
            this.rows = wrapped(facts, type, id + "-facts");
        }

        <V> void join(Added<F, V> added) {
            var offered = new SharedShuffle<>(rows);
            Enrichment<EnrichedFact<F>, ?, V, ?> join = added.definition().join(offered);
            if (join == null || !offered.equals(join.facts)) {
                throw new IllegalArgumentException("Table " + (late.size() + 1) + " of \"" + id + "\" is not joined to"
                        + " the stream that its definition was given. Write facts -> LookupJoin.of(facts, table)…,"
                        + " and filter before the " + KIND + " or in select(…)");
            }
            if (lastKey != null && lastKey.equals(join.userKey)) {
                offered.declareSameKey();
            }
            lastKey = join.userKey;
            EnrichmentResult<EnrichedFact<F>, EnrichedFact<F>> joined =
                    join.leftWithReason(MultiEnrichment.<F, V>appending(added.input(), added.inner()));
            String joinUid = joined.output().getTransformation().getUid();
            type = type.then(new EnrichedFact.Step(joinUid, added.inner()), join.table.valueType());
            added.input().steps = type.steps();
            rows = sized(joined.returns(type).output());
            late.add(Claims.mapIfRead(joined.late(), id + "-late-" + joinUid, EnrichedFact::fact, facts.getType()));
        }
    }
}

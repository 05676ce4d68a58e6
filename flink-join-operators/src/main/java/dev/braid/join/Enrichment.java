package dev.braid.join;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.StateSignature;
import dev.braid.engine.types.InferredTypes;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.enrich.LookupTable;
import dev.braid.join.internal.functions.BusinessTimes;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.functions.Joining;
import dev.braid.join.internal.host.HostBuilder;
import dev.braid.join.internal.search.RowSearch;
import dev.braid.join.spi.JoinKeys;
import dev.braid.join.spi.JoinerTypes;
import dev.braid.table.ChangelogTable;
import dev.braid.table.spi.ChangeFeedTable;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings that {@link TemporalJoin} and {@link LookupJoin} share. Both give each row of a stream, called a fact,
 * one row of a table. A fact that finds none is a <em>miss</em>.
 *
 * <p>{@link #uid} is required, and so is a way to find the row: {@link #on}, {@link #onColumn} or {@link #inRange}. The
 * last call is {@link #inner}, {@link #left} or {@link #leftWithReason}. Each fact is answered once, and its result
 * carries its time. A later change to the table alters no result that has come out.
 *
 * @param <F> the facts
 * @param <K> the table's key
 * @param <V> the table's rows
 * @param <S> the join's own class, so that calls chain in any order
 */
public abstract class Enrichment<F, K, V, S extends Enrichment<F, K, V, S>> {
    final DataStream<F> facts;
    final ChangeFeedTable<K, V> table;
    final RowSearch<F, K, V> search;
    private long grace;
    OnLate late = OnLate.STOP_UNLESS_READ;

    /** The selector that {@link #on} was given, unless rows are found by a column or a range. */
    @Nullable
    KeySelector<F, K> userKey;

    /** Null unless rows are found by a business time. */
    @Nullable
    BusinessTimes<F, V> businessTimes;

    private final String kind;
    private @Nullable JoinPredicate<F, V> condition;
    private @Nullable KeySelector<F, Key> keys;
    private @Nullable String uid;
    private @Nullable String name;
    private Duration rememberDeletes = LookupTable.REMEMBER_DELETES;

    Enrichment(String kind, DataStream<F> facts, ChangelogTable<K, V> table) {
        this.kind = kind;
        this.facts = Objects.requireNonNull(facts, "facts");
        this.table = ChangeFeedTable.of(table);
        this.search = new RowSearch<>(facts, this.table);
    }

    /**
     * Finds a fact's row by the table's key. A null key matches nothing, and neither does one with a null part.
     *
     * @param key gives a fact's key in the table
     * @return this builder
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public final S on(KeySelector<F, K> key) {
        keys = JoinKeys.selector(facts, key, table.keyType());
        userKey = key;
        return self();
    }

    /**
     * Finds a fact's row by a column that is not the table's key, in place of {@link #on}. When a row's column changes
     * or the row is deleted, the old value loses its row at that change's own time, and is the miss
     * {@link Miss#DELETED}. A value that two rows hold is the miss {@link Miss#AMBIGUOUS}, unless {@link #inRange}
     * chooses between them. A null matches nothing, on either side.
     *
     * @param factKey gives the value to look for
     * @param rowColumn gives the column that must equal it
     * @param <C> the column's type
     * @return this builder
     * @throws IllegalArgumentException if the two could never be equal, or are of a class that Kryo serializes
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <C> S onColumn(KeySelector<F, C> factKey, KeySelector<V, C> rowColumn) {
        search.onColumn(factKey, rowColumn, null);
        return self();
    }

    /**
     * Finds a fact's row by a column that is not the table's key, and whose type Flink cannot infer, such as a tuple. A
     * value that two rows hold is the miss {@link Miss#AMBIGUOUS}, unless {@link #inRange} chooses between them. A null
     * matches nothing, on either side.
     *
     * @param factKey gives the value to look for
     * @param rowColumn gives the column that must equal it
     * @param keyType the type of both
     * @param <C> the column's type
     * @return this builder
     * @throws IllegalArgumentException if the type is one that Kryo serializes
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <C> S onColumn(KeySelector<F, C> factKey, KeySelector<V, C> rowColumn, TypeInformation<C> keyType) {
        search.onColumn(factKey, rowColumn, Objects.requireNonNull(keyType, "keyType"));
        return self();
    }

    /**
     * Finds the row with {@code rowFrom <= factValue < rowUntil}, among all rows or, with {@link #onColumn}, among
     * those of an equal key. Where ranges overlap, the one that starts last wins, and of equal starts the one that ends
     * first. So of nested ranges the innermost wins. If two rows have the winning bounds, the fact is the miss
     * {@link Miss#AMBIGUOUS}. An empty range holds nothing, and a reversed one stops the job.
     *
     * <p>Without an equal key, one subtask answers every fact unless you call {@link #copies} or
     * {@link LookupJoin#broadcast}.
     *
     * @param factValue gives a number, a string, an {@code Instant}, a {@code Duration}, or a date or time of
     *     {@code java.time}. A null is the miss {@link Miss#NULL_KEY}
     * @param rowFrom gives the least value in the row's range, or null for no lower bound
     * @param rowUntil gives the least value above the row's range, or null for no upper bound
     * @param <B> the type of the value and of the bounds
     * @return this builder
     * @throws IllegalArgumentException if the bounds are of another type than those above
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <B extends Comparable<? super B>> S inRange(
            KeySelector<F, B> factValue, KeySelector<V, B> rowFrom, KeySelector<V, B> rowUntil) {
        search.inRange(factValue, rowFrom, rowUntil);
        return self();
    }

    /**
     * Spreads a search by {@link #inRange} without an equal key over several subtasks. The join keeps this many copies
     * of the table in state, and sends each fact to one of them. The default is one copy. The job can be rescaled, but
     * the number cannot change across a restore.
     *
     * @param count the greatest parallelism at which the join is to run
     * @return this builder
     * @throws IllegalArgumentException if the count is below 1, or above the job's maximum parallelism (128 if none is
     *     set)
     */
    public final S copies(int count) {
        search.copies(count);
        return self();
    }

    /**
     * Adds a condition that a fact and the row that it has found must meet. Where they do not, the fact is the miss
     * {@link Miss#CONDITION_FAILED}, and no other row is tried. By default there is none.
     *
     * @param predicate tests the fact and the row
     * @return this builder
     * @throws IllegalStateException if the join has a condition already
     * @throws InvalidProgramException if the predicate cannot be serialized
     */
    public final S where(JoinPredicate<F, V> predicate) {
        if (condition != null) {
            throw new IllegalStateException("where() was called twice; put both conditions in one predicate");
        }
        condition = UserCode.shippable(predicate, "predicate", facts);
        return self();
    }

    /**
     * Finds the version of the key's row that is valid at a business time in the fact, such as a booking date. Of the
     * versions published by the fact's event time, the one with the greatest "valid from" at or before the business
     * time holds, and the later publication wins a tie. In a lookup, every version that has arrived counts as
     * published. The result keeps the fact's event time, and the watermark does not trail by the look back. It goes
     * with {@link #on} only.
     *
     * @param businessTime gives an {@code Instant}, a {@code LocalDate} or another date and time, or epoch
     *     milliseconds. A null is the miss {@link Miss#NULL_KEY}
     * @param validFrom gives the time from which a row is valid. A null stands for the start of time
     * @param lookBack how far a business time may lie before its fact's event time, which bounds the versions that are
     *     kept. A fact that asks for more is treated like a late one. {@code ChronoUnit.FOREVER.getDuration()} keeps
     *     every version
     * @param <T> the type of both times
     * @return this builder
     * @throws IllegalArgumentException if the look back is negative or finer than a millisecond, or the table's rows
     *     expire by the clock or by access
     * @throws InvalidProgramException if a selector cannot be serialized
     */
    public final <T extends Comparable<? super T>> S validAt(
            KeySelector<F, T> businessTime, KeySelector<V, T> validFrom, Duration lookBack) {
        HostBuilder.requireHistory(table, "a join without validAt()");
        long millis = lookBack.toSeconds() > Long.MAX_VALUE / 1_000
                ? Long.MAX_VALUE
                : Times.nonNegativeMillis(lookBack, "lookBack");
        businessTimes = new BusinessTimes<>(
                UserCode.shippable(businessTime, "business time", facts),
                UserCode.shippable(validFrom, "\"valid from\"", facts),
                Duration.ofMillis(millis));
        return self();
    }

    /**
     * Accepts rows that are up to this far behind the watermark, and would otherwise be late. The output watermark
     * trails by as much, and state is held that much longer. The default is zero.
     *
     * @param duration how far behind the watermark a row may be
     * @return this builder
     * @throws IllegalArgumentException if the duration is negative, or finer than a millisecond
     */
    public final S grace(Duration duration) {
        grace = Times.nonNegativeMillis(duration, "grace");
        return self();
    }

    /**
     * Sets how long a key that has lost its row is reported as {@link Miss#DELETED} or {@link Miss#TOO_OLD}. After that
     * it is reported as {@link Miss#NO_VERSION_YET}. The default is a day.
     *
     * @param duration a span of event time in a temporal join, and of clock time in a lookup
     * @return this builder
     * @throws IllegalArgumentException if the duration is not positive, or is finer than a millisecond
     */
    public final S rememberDeletes(Duration duration) {
        Times.positiveMillis(duration, "rememberDeletes");
        rememberDeletes = duration;
        return self();
    }

    /**
     * Drops late rows, and only counts them in the metric {@code rowsLate}. A row is late if the watermarks, less any
     * grace, had already passed its time. By default such a row stops the job, unless the job reads the join's late
     * output.
     *
     * @return this builder
     * @throws IllegalStateException if {@link #failOnLate()} has been called
     */
    public final S dropLate() {
        late = late.then(OnLate.DROP);
        return self();
    }

    /**
     * Stops the job at a late row, even if the job reads the join's late output. By default a late row stops the job
     * only if nothing reads that output.
     *
     * @return this builder
     * @throws IllegalStateException if {@link #dropLate()} has been called
     */
    public final S failOnLate() {
        late = late.then(OnLate.FAIL);
        return self();
    }

    /**
     * Sets the operator's uid, under which savepoints keep its state. It is required.
     *
     * @param id a name that is unique in the job, and stays the same in later versions of it
     * @return this builder
     * @throws IllegalStateException if the uid is blank
     */
    public final S uid(String id) {
        uid = OperatorBuilder.requireUid(id, kind);
        return self();
    }

    /**
     * Sets the operator's name in Flink's UI and metrics. The default is the kind of join and its uid.
     *
     * @param text the name to show
     * @return this builder
     */
    public final S name(String text) {
        name = Objects.requireNonNull(text, "name");
        return self();
    }

    /**
     * Adds an inner join to the job, with a result for each fact that finds a row. Misses are only counted.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public final <O> EnrichmentResult<F, O> inner(Joiner<F, V, O> joiner) {
        return join(joiner, false);
    }

    /**
     * Adds a left join to the job, with a result for each fact. The joiner gets a null row for a fact that finds none.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    @SuppressWarnings("NullAway") // It does not follow nullable type arguments on Java 17.
    public final <O> EnrichmentResult<F, O> left(Joiner<F, @Nullable V, O> joiner) {
        return join(joiner, true);
    }

    /**
     * Adds a left join to the job, with a result for each fact. For a fact that finds no row, the joiner gets a null
     * row and the reason.
     *
     * @param joiner makes each result, or returns null for none
     * @param <O> the results
     * @return the join's output streams
     * @throws IllegalStateException if a required setting is missing, if settings contradict each other or the type of
     *     join, or if the job is in BATCH mode
     * @throws InvalidProgramException if the joiner cannot be serialized
     */
    public final <O> EnrichmentResult<F, O> leftWithReason(ReasonJoiner<F, V, O> joiner) {
        UserCode.shippable(joiner, "joiner", facts);
        TypeInformation<O> type = InferredTypes.portable(TypeExtractor.getBinaryOperatorReturnType(
                joiner,
                ReasonJoiner.class,
                0,
                1,
                2,
                TypeExtractor.NO_INDEX,
                facts.getType(),
                table.valueType(),
                "the joiner of the " + kind,
                true));
        return join(Joining.withReason(joiner), true, type);
    }

    private <O> EnrichmentResult<F, O> join(Joiner<F, V, O> joiner, boolean emitsMisses) {
        UserCode.shippable(joiner, "joiner", facts);
        TypeInformation<O> type = JoinerTypes.resultType(joiner, facts.getType(), table.valueType(), kind);
        return join(Joining.of(joiner), emitsMisses, type);
    }

    private <O> EnrichmentResult<F, O> join(
            Joining.Factory<F, V, O> joining, boolean emitsMisses, TypeInformation<O> type) {
        requireOneWayToFind();
        var host = new HostBuilder(OperatorBuilder.requireUid(uid, kind), signature(), grace, late);
        var plan = new EnrichmentPlan<>(joining, condition, emitsMisses, rememberDeletes);
        SingleOutputStreamOperator<O> output =
                keys == null ? buildSearch(host, plan, type) : build(host, keys, plan, type);
        return new EnrichmentResult<>(name == null ? output : output.name(name), JoinSide.fact(facts));
    }

    private void requireOneWayToFind() {
        if (keys == null && !search.isUsed()) {
            throw new IllegalStateException("This " + kind + " has no key. Call on(key), onColumn(…) or inRange(…)");
        }
        search.check(keys != null);
        if (businessTimes != null && search.isUsed()) {
            throw new IllegalStateException("validAt() chooses among the versions of one key of the table, so it goes"
                    + " with on(key), and not with onColumn(…) or inRange(…). For rows with a period of their own, use"
                    + " inRange(…) alone");
        }
    }

    private StateSignature signature() {
        if (search.isUsed()) {
            return new StateSignature(kind, 1, (fixedSettings() + " " + search.fixedSettings()).strip());
        }
        return businessTimes == null
                ? new StateSignature(kind, format(), fixedSettings())
                : new StateSignature(kind, 1, "by business time");
    }

    /** Adds the operators that find rows by a column or a range. */
    abstract <O> SingleOutputStreamOperator<O> buildSearch(
            HostBuilder host, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type);

    /** Adds the operator to the job. Its function must not capture the builder. */
    abstract <O> SingleOutputStreamOperator<O> build(
            HostBuilder host, KeySelector<F, Key> keys, EnrichmentPlan<F, V, O> plan, TypeInformation<O> type);

    /** See {@link StateSignature}. */
    abstract String fixedSettings();

    int format() {
        return 1;
    }

    @SuppressWarnings("unchecked") // Each subclass gives itself as S.
    final S self() {
        return (S) this;
    }
}

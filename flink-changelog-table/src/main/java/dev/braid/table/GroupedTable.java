package dev.braid.table;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A table's rows in groups, waiting for an aggregate. Get one from {@code ChangelogTable.groupBy}.
 *
 * <p>Each aggregate takes a row's old value back when the row changes, moves to another group or is deleted. A group
 * has a result for as long as it has a row, and a change costs the same in a group of any size. Only Braid implements
 * this interface.
 *
 * @param <G> the type of the group's key
 * @param <V> the type of the rows
 */
public interface GroupedTable<G, V> {
    /**
     * Counts the rows of each group. A group whose last row goes is deleted, so no count is zero.
     *
     * @return a table with one row for each group, which joins the job once it is given a uid
     */
    UnnamedTable<G, Long> count();

    /**
     * Sums a value over the rows of each group. The sum is exact, so a value that is taken back leaves no rounding
     * error. A NaN, an infinity, or a sum that an {@code Integer} or a {@code Long} cannot hold fails the running job.
     *
     * @param <N> the type of the values and of the sum: {@code Long}, {@code Integer}, {@code Double} or
     *     {@code BigDecimal}
     * @param value gives a row's value, or null to leave the row out
     * @return a table with one row for each group, which joins the job once it is given a uid
     * @throws IllegalArgumentException if the values have another type
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <N extends Number> UnnamedTable<G, N> sum(MapFunction<V, N> value);

    /**
     * Finds the least value among the rows of each group. When its row goes, the next least takes over.
     *
     * @param <C> the type of the values: a boxed primitive, {@code String}, {@code BigInteger}, {@code BigDecimal},
     *     {@code Instant}, {@code Duration}, {@code LocalDate}, {@code LocalTime} or {@code LocalDateTime}
     * @param value gives a row's value, or null to leave the row out
     * @return a table with one row for each group, which joins the job once it is given a uid
     * @throws IllegalArgumentException if the values have another type
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <C extends Comparable<? super C>> UnnamedTable<G, C> min(MapFunction<V, C> value);

    /**
     * Finds the greatest value among the rows of each group. When its row goes, the next greatest takes over.
     *
     * @param <C> the type of the values: a boxed primitive, {@code String}, {@code BigInteger}, {@code BigDecimal},
     *     {@code Instant}, {@code Duration}, {@code LocalDate}, {@code LocalTime} or {@code LocalDateTime}
     * @param value gives a row's value, or null to leave the row out
     * @return a table with one row for each group, which joins the job once it is given a uid
     * @throws IllegalArgumentException if the values have another type
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <C extends Comparable<? super C>> UnnamedTable<G, C> max(MapFunction<V, C> value);

    /**
     * Aggregates the rows of each group with a function of your own. Each whole row is kept in state, so that it can be
     * taken back.
     *
     * @param <A> the type of the accumulator
     * @param <R> the type of the result
     * @param aggregator adds rows to an accumulator, and takes them back
     * @return a table with one row for each group, which joins the job once it is given a uid
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the accumulator's type,
     *     which the other overload lets you state
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator);

    /**
     * Aggregates the rows of each group with a function of your own, whose accumulator has a type that Flink cannot
     * infer. Each whole row is kept in state, so that it can be taken back.
     *
     * @param <A> the type of the accumulator
     * @param <R> the type of the result
     * @param aggregator adds rows to an accumulator, and takes them back
     * @param accumulatorType the type of the accumulator
     * @return a table with one row for each group, which joins the job once it is given a uid
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator, TypeInformation<A> accumulatorType);
}

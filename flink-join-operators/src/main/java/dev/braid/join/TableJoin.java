package dev.braid.join;

import dev.braid.engine.operator.UserCode;
import dev.braid.join.internal.table.ForeignKeyLogic;
import dev.braid.join.internal.table.NestedLogic;
import dev.braid.join.internal.table.PrimaryKeyLogic;
import dev.braid.join.spi.JoinerTypes;
import dev.braid.table.ChangelogTable;
import dev.braid.table.UnnamedTable;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.PendingTable;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Joins two tables into a table that follows both. Once their changes have gone through, the result is the SQL join of
 * their rows, whatever the order of arrival.
 *
 * <pre>{@code
 * ChangelogTable<Long, Named> named = TableJoin.of(orders, customers)
 *         .onForeignKey(Order::customer)
 *         .left((order, customer) -> new Named(order.id(), customer == null ? null : customer.name()))
 *         .uid("named");
 * }</pre>
 *
 * <p>A change that leaves a result as it was emits nothing, and a result that changes is replaced without a delete in
 * between. A joiner that returns null leaves no row.
 *
 * @param <J> the left table's key
 * @param <L> the left rows
 * @param <K> the right table's key
 * @param <R> the right rows
 */
public final class TableJoin<J, L, K, R> {
    private static final String KIND = "table join";

    private final ChangeFeedTable<J, L> left;
    private final ChangeFeedTable<K, R> right;

    private TableJoin(ChangeFeedTable<J, L> left, ChangeFeedTable<K, R> right) {
        this.left = left;
        this.right = right;
    }

    /**
     * Starts a join of two tables.
     *
     * @param left the left table
     * @param right the right table
     * @param <J> the left table's key
     * @param <L> the left rows
     * @param <K> the right table's key
     * @param <R> the right rows
     * @return a builder that needs {@link #onPrimaryKey}, {@link #onForeignKey} or {@link #onChildren}
     */
    public static <J, L, K, R> TableJoin<J, L, K, R> of(ChangelogTable<J, L> left, ChangelogTable<K, R> right) {
        return new TableJoin<>(ChangeFeedTable.of(left), ChangeFeedTable.of(right));
    }

    /**
     * Pairs the rows that have the same primary key.
     *
     * @return a builder that needs the type of join
     * @throws IllegalArgumentException if the two tables' keys are of different types
     */
    public ByPrimaryKey<J, L, R> onPrimaryKey() {
        if (!left.keyType().equals(right.keyType())) {
            throw new IllegalArgumentException(
                    "The left table's key is a " + left.keyType() + " and the right table's a " + right.keyType()
                            + ", so no rows could match. Use onForeignKey(…) to convert the one to the other");
        }
        return new ByPrimaryKey<>(this);
    }

    /**
     * Pairs each left row with the right row that it refers to. A key that is null, or has a null part, refers to none.
     *
     * @param foreignKey gives the key of the right row that a left row refers to
     * @return a builder that needs the type of join
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public ByForeignKey<J, L, K, R> onForeignKey(KeySelector<L, K> foreignKey) {
        return new ByForeignKey<>(this, UserCode.shippable(foreignKey, "foreign key selector", left.feed().stream()));
    }

    /**
     * Pairs each left row with the list of the right rows that refer to it. The list is in the order of their keys if
     * those are {@link Comparable}, and otherwise in a fixed order.
     *
     * @param parentKey gives the key of the left row that a right row refers to
     * @return a builder that needs the type of join
     * @throws IllegalArgumentException if the right table forgets expired rows instead of deleting them
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public ByChildren<J, L, R> onChildren(KeySelector<R, J> parentKey) {
        right.refuseForgetting("a list of children");
        return new ByChildren<>(this, UserCode.shippable(parentKey, "parent key selector", left.feed().stream()));
    }

    private <B, O> TypeInformation<O> resultType(Joiner<L, B, O> joiner, TypeInformation<B> partnerType) {
        UserCode.shippable(joiner, "joiner", left.feed().stream());
        return JoinerTypes.resultType(joiner, left.valueType(), partnerType, KIND);
    }

    /**
     * Chooses the type of a join of two tables by primary key. The result has that key.
     *
     * @param <K> the key of both tables
     * @param <L> the left rows
     * @param <R> the right rows
     */
    public static final class ByPrimaryKey<K, L, R> {
        private final TableJoin<K, L, ?, R> tables;

        private ByPrimaryKey(TableJoin<K, L, ?, R> tables) {
            this.tables = tables;
        }

        /**
         * Joins the tables with a result for each key that both have.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> inner(Joiner<L, R, O> joiner) {
            return join(JoinType.INNER, joiner);
        }

        /**
         * Joins the tables with a result for each left row. The joiner gets null where the right table lacks the key.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> left(Joiner<L, @Nullable R, O> joiner) {
            return join(JoinType.LEFT, joiner);
        }

        /**
         * Joins the tables with a result for each right row. The joiner gets null where the left table lacks the key.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> right(Joiner<@Nullable L, R, O> joiner) {
            return join(JoinType.RIGHT, joiner);
        }

        /**
         * Joins the tables with a result for each key that either has. The joiner gets null for the table that lacks
         * it.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
            return join(JoinType.FULL, joiner);
        }

        /**
         * Keeps the left rows whose key the right table has too.
         *
         * @return the table of those left rows, which still needs its uid
         */
        public UnnamedTable<K, L> semi() {
            return join(JoinType.SEMI, (row, partner) -> row, tables.left.valueType());
        }

        /**
         * Keeps the left rows whose key the right table lacks.
         *
         * @return the table of those left rows, which still needs its uid
         */
        public UnnamedTable<K, L> anti() {
            return join(JoinType.ANTI, (row, partner) -> row, tables.left.valueType());
        }

        private <O> UnnamedTable<K, O> join(JoinType type, Joiner<L, R, O> joiner) {
            return join(type, joiner, tables.resultType(joiner, tables.right.valueType()));
        }

        private <O> UnnamedTable<K, O> join(JoinType type, Joiner<L, R, O> joiner, TypeInformation<O> inferred) {
            return new PendingTable<>(
                    KIND,
                    inferred,
                    (uid, resultType) ->
                            PrimaryKeyLogic.wire(uid, tables.left, tables.right, type, joiner, resultType));
        }
    }

    /**
     * Chooses the type of a join of two tables by foreign key. The result has the left row's key or, in a right or a
     * full join, a {@link JoinedKey}.
     *
     * @param <J> the left table's key
     * @param <L> the left rows
     * @param <K> the right table's key
     * @param <R> the right rows
     */
    public static final class ByForeignKey<J, L, K, R> {
        private final TableJoin<J, L, K, R> tables;
        private final KeySelector<L, K> foreignKey;
        private Retention markers = Retention.processingTime(Duration.ofHours(1));

        private ByForeignKey(TableJoin<J, L, K, R> tables, KeySelector<L, K> foreignKey) {
            this.tables = tables;
            this.foreignKey = foreignKey;
        }

        /**
         * Sets how long the version of a removed result is kept. When a foreign key changes, answers from two subtasks
         * can overtake each other, and that version stops an old one from bringing the result back. The default is an
         * hour.
         *
         * @param byTheClock a span that is longer than a record can be in flight between two operators
         * @return this builder
         * @throws IllegalArgumentException if the span is not positive, or would overflow a timestamp
         */
        public ByForeignKey<J, L, K, R> rememberDeletes(Duration byTheClock) {
            markers = Retention.processingTime(byTheClock);
            return this;
        }

        /**
         * Joins the tables with a result for each left row that refers to an existing right row.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<J, O> inner(Joiner<L, R, O> joiner) {
            return join(JoinType.INNER, joiner, tables.left.keyType());
        }

        /**
         * Joins the tables with a result for each left row. The joiner gets null if that refers to no existing right
         * row.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<J, O> left(Joiner<L, @Nullable R, O> joiner) {
            return join(JoinType.LEFT, joiner, tables.left.keyType());
        }

        /**
         * Joins the tables with a result for each pair, and for each right row that nothing refers to, for which the
         * joiner gets a null left row.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<JoinedKey<J, K>, O> right(Joiner<@Nullable L, R, O> joiner) {
            return join(JoinType.RIGHT, joiner, JoinedKey.type(tables.left.keyType(), tables.right.keyType()));
        }

        /**
         * Joins the tables with a result for each left row, and for each right row that nothing refers to. The joiner
         * gets null for the row that is missing.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<JoinedKey<J, K>, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
            return join(JoinType.FULL, joiner, JoinedKey.type(tables.left.keyType(), tables.right.keyType()));
        }

        /**
         * Keeps the left rows that refer to an existing right row.
         *
         * @return the table of those left rows, which still needs its uid
         */
        public UnnamedTable<J, L> semi() {
            return join(JoinType.SEMI, (row, partner) -> row, tables.left.keyType(), tables.left.valueType());
        }

        /**
         * Keeps the left rows that refer to nothing, or to a right row that does not exist.
         *
         * @return the table of those left rows, which still needs its uid
         */
        public UnnamedTable<J, L> anti() {
            return join(JoinType.ANTI, (row, partner) -> row, tables.left.keyType(), tables.left.valueType());
        }

        private <T, O> UnnamedTable<T, O> join(JoinType type, Joiner<L, R, O> joiner, TypeInformation<T> keyType) {
            return join(type, joiner, keyType, tables.resultType(joiner, tables.right.valueType()));
        }

        private <T, O> UnnamedTable<T, O> join(
                JoinType type, Joiner<L, R, O> joiner, TypeInformation<T> keyType, TypeInformation<O> inferred) {
            var link = new ForeignKeyLogic.Link<>(tables.left, foreignKey, tables.right, markers);
            return new PendingTable<>(
                    KIND, inferred, (uid, resultType) -> link.wire(uid, type, joiner, keyType, resultType));
        }
    }

    /**
     * Chooses the type of a join of parents to the lists of their children. The result has the parent's key.
     *
     * @param <K> the parents' key
     * @param <P> the parents
     * @param <C> the children
     */
    public static final class ByChildren<K, P, C> {
        private final TableJoin<K, P, ?, C> tables;
        private final KeySelector<C, K> parentKey;
        private int maxChildren = 10_000;

        private ByChildren(TableJoin<K, P, ?, C> tables, KeySelector<C, K> parentKey) {
            this.tables = tables;
            this.parentKey = parentKey;
        }

        /**
         * Sets the longest list of children, past which the job stops, because each change to a child rebuilds the
         * whole list. The default is 10,000.
         *
         * @param count the most children that a parent may have
         * @return this builder
         * @throws IllegalArgumentException if the count is not positive
         */
        public ByChildren<K, P, C> maxChildren(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("maxChildren " + count + " is not positive; use 1 or more");
            }
            maxChildren = count;
            return this;
        }

        /**
         * Joins the tables with a result for each parent that has children.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> inner(Joiner<P, List<C>, O> joiner) {
            return join(JoinType.INNER, joiner);
        }

        /**
         * Joins the tables with a result for each parent. The joiner gets an empty list if that has no children.
         *
         * @param joiner makes each result, or returns null for none. It must be deterministic
         * @param <O> the results
         * @return the joined table, which still needs its uid
         * @throws InvalidProgramException if the joiner cannot be serialized
         */
        public <O> UnnamedTable<K, O> left(Joiner<P, List<C>, O> joiner) {
            return join(JoinType.LEFT, joiner);
        }

        private <O> UnnamedTable<K, O> join(JoinType type, Joiner<P, List<C>, O> joiner) {
            var family = new NestedLogic.Family<>(tables.left, tables.right, parentKey, maxChildren);
            return new PendingTable<>(
                    KIND,
                    tables.resultType(joiner, Types.LIST(tables.right.valueType())),
                    (uid, resultType) -> family.wire(uid, type, joiner, resultType));
        }
    }
}

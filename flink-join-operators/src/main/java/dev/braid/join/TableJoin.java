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
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Joins two tables into a table that follows both. Once their changes have gone through, the result is the SQL join of
 * their rows, whatever the order of arrival. A change that leaves a result as it was emits nothing, and a result that
 * changes is replaced without a delete in between. A joiner that returns null leaves no row.
 *
 * <pre>{@code
 * ChangelogTable<Long, Enriched> enriched =
 *         TableJoin.of(orders, customers).onForeignKey(Order::customerId).left(Enriched::new).uid("enriched");
 * }</pre>
 */
public final class TableJoin<J, L, K, R> {
    private static final String KIND = "table join";

    private final ChangeFeedTable<J, L> left;
    private final ChangeFeedTable<K, R> right;

    private TableJoin(ChangeFeedTable<J, L> left, ChangeFeedTable<K, R> right) {
        this.left = left;
        this.right = right;
    }

    public static <J, L, K, R> TableJoin<J, L, K, R> of(ChangelogTable<J, L> left, ChangelogTable<K, R> right) {
        return new TableJoin<>(ChangeFeedTable.of(left), ChangeFeedTable.of(right));
    }

    /** Pairs the rows that have the same primary key. */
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
     */
    public ByForeignKey<J, L, K, R> onForeignKey(KeySelector<L, K> foreignKey) {
        return new ByForeignKey<>(this, UserCode.shippable(foreignKey, "foreign key selector", left.feed().stream()));
    }

    /**
     * Pairs each left row with the list of the right rows that refer to it. The list is in the order of their keys if
     * those are {@link Comparable}, and otherwise in a fixed order.
     */
    public ByChildren<J, L, R> onChildren(KeySelector<R, J> parentKey) {
        right.refuseForgetting("a list of children");
        return new ByChildren<>(this, UserCode.shippable(parentKey, "parent key selector", left.feed().stream()));
    }

    private <B, O> TypeInformation<O> resultType(Joiner<L, B, O> joiner, TypeInformation<B> partnerType) {
        UserCode.shippable(joiner, "joiner", left.feed().stream());
        return JoinerTypes.resultType(joiner, left.valueType(), partnerType, KIND);
    }

    /** The types of a join by primary key. The result has that key. */
    public static final class ByPrimaryKey<K, L, R> {
        private final TableJoin<K, L, ?, R> tables;

        private ByPrimaryKey(TableJoin<K, L, ?, R> tables) {
            this.tables = tables;
        }

        public <O> UnnamedTable<K, O> inner(Joiner<L, R, O> joiner) {
            return join(JoinType.INNER, joiner);
        }

        public <O> UnnamedTable<K, O> left(Joiner<L, @Nullable R, O> joiner) {
            return join(JoinType.LEFT, joiner);
        }

        public <O> UnnamedTable<K, O> right(Joiner<@Nullable L, R, O> joiner) {
            return join(JoinType.RIGHT, joiner);
        }

        public <O> UnnamedTable<K, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
            return join(JoinType.FULL, joiner);
        }

        /** The left rows that have a partner. */
        public UnnamedTable<K, L> semi() {
            return join(JoinType.SEMI, (row, partner) -> row, tables.left.valueType());
        }

        /** The left rows that have none. */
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
     * The types of a join by foreign key. The result has the left row's key, or a {@link JoinedKey} where it may lack
     * one.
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
         * How long a removed result's version is kept, so that an overtaken answer cannot bring it back. It must be
         * longer than a record can be in flight between two operators. The default is an hour of the clock.
         */
        public ByForeignKey<J, L, K, R> rememberDeletes(Duration byTheClock) {
            markers = Retention.processingTime(byTheClock);
            return this;
        }

        public <O> UnnamedTable<J, O> inner(Joiner<L, R, O> joiner) {
            return join(JoinType.INNER, joiner, tables.left.keyType());
        }

        public <O> UnnamedTable<J, O> left(Joiner<L, @Nullable R, O> joiner) {
            return join(JoinType.LEFT, joiner, tables.left.keyType());
        }

        public <O> UnnamedTable<JoinedKey<J, K>, O> right(Joiner<@Nullable L, R, O> joiner) {
            return join(JoinType.RIGHT, joiner, JoinedKey.type(tables.left.keyType(), tables.right.keyType()));
        }

        public <O> UnnamedTable<JoinedKey<J, K>, O> full(Joiner<@Nullable L, @Nullable R, O> joiner) {
            return join(JoinType.FULL, joiner, JoinedKey.type(tables.left.keyType(), tables.right.keyType()));
        }

        /** The left rows whose partner exists. */
        public UnnamedTable<J, L> semi() {
            return join(JoinType.SEMI, (row, partner) -> row, tables.left.keyType(), tables.left.valueType());
        }

        /** The left rows that refer to nothing, or to a row that does not exist. */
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

    /** The types of a join of parents to their children. The result has the parent's key. */
    public static final class ByChildren<K, P, C> {
        private final TableJoin<K, P, ?, C> tables;
        private final KeySelector<C, K> parentKey;
        private int maxChildren = 10_000;

        private ByChildren(TableJoin<K, P, ?, C> tables, KeySelector<C, K> parentKey) {
            this.tables = tables;
            this.parentKey = parentKey;
        }

        /** The longest list, past which the job stops. The default is 10,000. */
        public ByChildren<K, P, C> maxChildren(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("maxChildren " + count + " is not positive; use 1 or more");
            }
            maxChildren = count;
            return this;
        }

        /** The parents that have children. */
        public <O> UnnamedTable<K, O> inner(Joiner<P, List<C>, O> joiner) {
            return join(JoinType.INNER, joiner);
        }

        /** Every parent, with an empty list if it has no children. */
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

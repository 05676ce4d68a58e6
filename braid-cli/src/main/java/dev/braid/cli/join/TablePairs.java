package dev.braid.cli.join;

import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.MultiJoin;
import dev.braid.join.TableJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.table.UnnamedTable;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;

/** Picks the cheapest join of two tables that their keys allow. */
final class TablePairs {
    private static final String UID = "join";

    private TablePairs() {}

    /** {@code unique} says whether {@code on} is the table's primary key. */
    record Input(ChangelogTable<String, JsonRecord> table, TextKey on, boolean unique) {}

    /** The values have null for a missing side. A full join needs one unique input. */
    static ChangelogTable<?, Tuple2<JsonRecord, JsonRecord>> join(Input left, Input right, JoinType type) {
        if (type == JoinType.SEMI || type == JoinType.ANTI) {
            return leftAlone(left, right, type);
        }
        UnnamedTable<?, Tuple2<JsonRecord, JsonRecord>> pairs;
        if (left.unique() && right.unique()) {
            pairs = byPrimaryKey(left, right, type);
        } else if (right.unique()) {
            pairs = byForeignKey(left, right, type, Tuple2::of);
        } else if (left.unique()) {
            pairs = byForeignKey(right, left, JoinTypes.mirrored(type), (many, one) -> Tuple2.of(one, many));
        } else {
            pairs = manyToMany(left, right, type);
        }
        return pairs.returns(Pairs.TYPE).uid(UID);
    }

    private static UnnamedTable<?, Tuple2<JsonRecord, JsonRecord>> byPrimaryKey(
            Input left, Input right, JoinType type) {
        var join = TableJoin.of(left.table(), right.table()).onPrimaryKey();
        Joiner<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> pair = Tuple2::of;
        return switch (type) {
            case LEFT -> join.left(pair);
            case RIGHT -> join.right(pair);
            case FULL -> join.full(pair);
            default -> join.inner(pair);
        };
    }

    private static UnnamedTable<?, Tuple2<JsonRecord, JsonRecord>> byForeignKey(
            Input many, Input one, JoinType type, Joiner<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> pair) {
        var join = TableJoin.of(many.table(), one.table()).onForeignKey(many.on());
        return switch (type) {
            case LEFT -> join.left(pair);
            case RIGHT -> join.right(pair);
            case FULL -> join.full(pair);
            default -> join.inner(pair);
        };
    }

    /** A multi-join has no results for a null key, so each row without one gets a key that no other row has. */
    private static UnnamedTable<?, Tuple2<JsonRecord, JsonRecord>> manyToMany(Input left, Input right, JoinType type) {
        MultiJoin<String> join = MultiJoin.on(Types.STRING);
        KeySelector<JsonRecord, String> leftKey = orAlone(left.on(), "left");
        KeySelector<JsonRecord, String> rightKey = orAlone(right.on(), "right");
        var lefts = type == JoinType.RIGHT ? join.left(left.table(), leftKey) : join.inner(left.table(), leftKey);
        var rights = type == JoinType.LEFT ? join.left(right.table(), rightKey) : join.inner(right.table(), rightKey);
        return join.select(rows -> Tuple2.of(rows.get(lefts), rows.get(rights)));
    }

    private static KeySelector<JsonRecord, String> orAlone(TextKey on, String side) {
        return row -> {
            String key = on.getKey(row);
            return key == null ? side + row.hashCode() : "=" + key;
        };
    }

    private static ChangelogTable<?, Tuple2<JsonRecord, JsonRecord>> leftAlone(Input left, Input right, JoinType type) {
        ChangelogTable<String, ?> keys = right.unique()
                ? right.table()
                : right.table().groupBy(right.on(), Types.STRING).count().uid("right-keys");
        var join = TableJoin.of(left.table(), keys).onForeignKey(left.on());
        return (type == JoinType.SEMI ? join.semi() : join.anti())
                .uid(UID)
                .mapValues(row -> Tuple2.<JsonRecord, JsonRecord>of(row, null))
                .returns(Pairs.TYPE)
                .uid("alone");
    }
}

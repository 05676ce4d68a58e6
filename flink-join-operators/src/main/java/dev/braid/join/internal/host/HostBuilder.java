package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.operator.Unions;
import dev.braid.engine.state.StateSignature;
import dev.braid.engine.types.InferredTypes;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.TableChange;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.enrich.Loading;
import dev.braid.join.spi.JoinKeys;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.TemporalReader;
import dev.braid.ttl.Retention;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.util.functions.StreamingFunctionUtils;
import org.jspecify.annotations.Nullable;

/** Adds a function to a job, on one operator. Braid's joins and users' differ only in the signature of their state. */
public record HostBuilder(String uid, StateSignature signature, long grace, OnLate late) {
    /** As in Flink, a type that cannot be inferred is an error only if the user goes on without stating it. */
    public static <L, R, O> TypeInformation<O> resultType(
            KeyedCoProcessFunction<?, L, R, O> function, TypeInformation<L> left, @Nullable TypeInformation<R> right) {
        return InferredTypes.portable(TypeExtractor.getBinaryOperatorReturnType(
                function,
                KeyedCoProcessFunction.class,
                1,
                2,
                3,
                TypeExtractor.NO_INDEX,
                left,
                right,
                function.getClass().getName(),
                /* allowMissing= */ true));
    }

    /** Refuses a table whose past does not follow from event times. The alternative is the call to make instead. */
    public static void requireHistory(ChangeFeedTable<?, ?> table, String alternative) {
        Retention retention = table.rules().retention();
        if (dependsOnTheRun(retention)) {
            throw new IllegalArgumentException("Table \"" + table.uid() + "\" has the retention \"" + retention
                    + "\", so what it held at an event time would depend on when the job ran. Give it keepForever() or"
                    + " expireAfter(ttl), or use " + alternative);
        }
    }

    /** Whether the rows that a table held at an event time depend on when the job ran. */
    static boolean dependsOnTheRun(Retention retention) {
        return retention.clock() == Retention.Clock.PROCESSING_TIME || retention.refreshesOnAccess();
    }

    public <K, L, R, O> SingleOutputStreamOperator<O> ofPlainFunction(
            DataStream<L> left,
            KeySelector<L, K> leftKey,
            DataStream<R> right,
            KeySelector<R, K> rightKey,
            TypeInformation<K> keyType,
            KeyedCoProcessFunction<K, L, R, O> function,
            TypeInformation<O> type) {
        StreamExecutionEnvironment env = left.getExecutionEnvironment();
        StreamingFunctionUtils.setOutputType(function, type, env.getConfig());
        var keys = new JoinKeys<>(
                new PlainKeySelector<>(leftKey, KeyCodec.of(keyType, env)),
                new PlainKeySelector<>(rightKey, KeyCodec.of(keyType, env)),
                keyType);
        return streams(left, right, keys).build(type, context -> new PlainFunctionLogic<>(context, function, keyType));
    }

    @SuppressWarnings("unchecked") // The function's key is the one that both selectors give.
    public <K, L, R, O> SingleOutputStreamOperator<O> ofStreams(
            DataStream<L> left,
            DataStream<R> right,
            JoinKeys<L, R> keys,
            KeyedJoinFunction<K, L, R, O> function,
            TypeInformation<O> type) {
        var ofLeft = new StreamInput.Plan<>(JoinSide.left(left), keys.left(), late);
        var ofRight = new StreamInput.Plan<>(JoinSide.right(right), keys.right(), late);
        var keyType = (TypeInformation<K>) keys.type();
        return streams(left, right, keys)
                .build(type, context -> new JoinFunctionLogic<>(context, function, keyType, ofLeft, ofRight));
    }

    /** {@code factLag} is further grace, for facts alone. */
    public <K, F, V, O> SingleOutputStreamOperator<O> ofHistory(
            DataStream<F> stream,
            KeySelector<F, Key> keys,
            ChangeFeedTable<K, V> table,
            long factLag,
            KeyedJoinFunction<K, F, TableChange<V>, O> function,
            TypeInformation<O> type) {
        DataStream<F> facts = facts(stream);
        var changes = table.feed().history(new TemporalReader(facts, grace, factLag));
        // The operators that make a derived table have given its sources their grace already.
        OperatorBuilder builder = new OperatorBuilder(uid, signature, table.keyType())
                .input(JoinSide.FACT, facts, keys, Times.plus(grace, factLag))
                .orderedInput(
                        JoinSide.TABLE, changes, KeyedChange::key, table.feed().isDerived() ? 0 : grace);
        var plan = new TableInput.Plan<>(
                table.valueType(), table.rules(), true, table.feed().isDerived(), Times.END);
        return builder.build(type, logic(function, table.keyType(), facts, keys, plan));
    }

    public <K, F, V, O> SingleOutputStreamOperator<O> ofLatest(
            DataStream<F> stream,
            KeySelector<F, Key> keys,
            ChangeFeedTable<K, V> table,
            KeyedJoinFunction<K, F, TableChange<V>, O> function,
            TypeInformation<O> type) {
        DataStream<F> facts = facts(stream);
        OperatorBuilder builder = new OperatorBuilder(uid, signature, table.keyType())
                .withIndexes()
                .input(JoinSide.FACT, facts, keys, grace)
                .orderedInput(JoinSide.TABLE, table.keyedChanges(), KeyedChange::key, 0);
        var plan = new TableInput.Plan<>(table.valueType(), table.rules(), false, false, Loading.byDefault(table));
        return builder.build(type, logic(function, table.keyType(), facts, keys, plan));
    }

    /** The facts as the operator is to read them. */
    public <F> DataStream<F> facts(DataStream<F> stream) {
        return Unions.keepingTime(stream, uid + "-fact-union");
    }

    private <L, R> OperatorBuilder streams(DataStream<L> left, DataStream<R> right, JoinKeys<L, R> keys) {
        return new OperatorBuilder(uid, signature, keys.type())
                .withIndexes()
                .input(JoinSide.left(left).label(), Unions.keepingTime(left, uid + "-left-union"), keys.left(), grace)
                .input(
                        JoinSide.right(right).label(),
                        Unions.keepingTime(right, uid + "-right-union"),
                        keys.right(),
                        grace);
    }

    private <K, F, V, O> OperatorLogic.Factory<O> logic(
            KeyedJoinFunction<K, F, TableChange<V>, O> function,
            TypeInformation<K> keyType,
            DataStream<F> facts,
            KeySelector<F, Key> keys,
            TableInput.Plan<V> table) {
        var ofFacts = new StreamInput.Plan<>(JoinSide.fact(facts), keys, late);
        return context -> new JoinFunctionLogic<>(context, function, keyType, ofFacts, table);
    }
}

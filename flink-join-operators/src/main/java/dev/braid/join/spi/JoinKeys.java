package dev.braid.join.spi;

import dev.braid.engine.keys.CommonKeyType;
import dev.braid.engine.keys.JoinKeySelector;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.UserCode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The two key selectors of a join, and the one type that both give. */
public record JoinKeys<L, R>(KeySelector<L, Key> left, KeySelector<R, Key> right, TypeInformation<?> type) {
    public static <L, R, K> JoinKeys<L, R> of(
            DataStream<L> left,
            KeySelector<L, K> leftKey,
            DataStream<R> right,
            KeySelector<R, K> rightKey,
            TypeInformation<K> type) {
        return new JoinKeys<>(selector(left, leftKey, type), selector(right, rightKey, type), type);
    }

    public static <T, K> KeySelector<T, Key> selector(
            DataStream<T> stream, KeySelector<T, K> key, TypeInformation<K> type) {
        StreamExecutionEnvironment env = stream.getExecutionEnvironment();
        return new JoinKeySelector<>(
                UserCode.shippable(key, "key selector", stream),
                KeyCodec.of(type, env),
                stream.getType().createSerializer(env.getConfig().getSerializerConfig()));
    }

    /** A type that holds the keys of both selectors. They are converted to it, so it need not be their own. */
    @SuppressWarnings("unchecked") // Nothing but a KeyCodec ever writes a key as this type.
    public static <L, R, K> TypeInformation<K> commonType(
            TypeInformation<L> left, KeySelector<L, K> leftKey, TypeInformation<R> right, KeySelector<R, K> rightKey) {
        String remedy = "on(leftKey, rightKey, keyType)";
        TypeInformation<K> ofLeft = UserCode.keyType(leftKey, left, remedy);
        TypeInformation<K> ofRight = UserCode.keyType(rightKey, right, remedy);
        TypeInformation<?> common = CommonKeyType.of(ofLeft, ofRight);
        if (common == null) {
            throw new IllegalArgumentException("The left key is a " + ofLeft + " and the right key a " + ofRight
                    + ", so no rows could match. Have both selectors return one type");
        }
        return (TypeInformation<K>) common;
    }
}

package dev.braid.join.internal;

import dev.braid.ttl.internal.core.UserCode;
import dev.braid.ttl.internal.keys.JoinKeySelector;
import dev.braid.ttl.internal.keys.Key;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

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
        SerializerConfig config = stream.getExecutionEnvironment().getConfig().getSerializerConfig();
        return new JoinKeySelector<>(
                UserCode.shippable(key, "key selector", stream),
                type.createSerializer(config),
                stream.getType().createSerializer(config));
    }

    public static <L, R, K> TypeInformation<K> commonType(
            TypeInformation<L> left, KeySelector<L, K> leftKey, TypeInformation<R> right, KeySelector<R, K> rightKey) {
        String remedy = "on(leftKey, rightKey, keyType)";
        TypeInformation<K> ofLeft = UserCode.keyType(leftKey, left, remedy);
        TypeInformation<K> ofRight = UserCode.keyType(rightKey, right, remedy);
        if (!ofLeft.equals(ofRight)) {
            throw new IllegalArgumentException("The left key is a " + ofLeft + " and the right key a " + ofRight
                    + ", so no rows could match. Have both selectors return one type");
        }
        return ofLeft;
    }
}

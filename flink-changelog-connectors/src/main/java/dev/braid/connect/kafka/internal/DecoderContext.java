package dev.braid.connect.kafka.internal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.UserCodeClassLoader;

/** What a decoder is opened with. Each copy of the decoder gets the same counters, which Flink registers only once. */
final class DecoderContext implements DeserializationSchema.InitializationContext {
    private final MetricGroup metrics;
    private final UserCodeClassLoader userCode;

    DecoderContext(SourceReaderContext context) {
        this.metrics = sharing(context.metricGroup().addGroup("deserializer"));
        this.userCode = context.getUserCodeClassLoader();
    }

    @Override
    public MetricGroup getMetricGroup() {
        return metrics;
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
        return userCode;
    }

    /** Flink's own wrapper of a group has only final methods. */
    private static MetricGroup sharing(MetricGroup group) {
        Map<List<Object>, Object> made = new HashMap<>();
        InvocationHandler handler = (proxy, method, arguments) -> {
            boolean isCounter = method.getName().equals("counter") && arguments.length == 1;
            if (!isCounter && !method.getName().equals("addGroup")) {
                return method.invoke(group, arguments);
            }
            List<Object> call = List.of(method, List.of(arguments));
            if (!made.containsKey(call)) {
                Object metric = method.invoke(group, arguments);
                made.put(call, metric instanceof MetricGroup inner ? sharing(inner) : metric);
            }
            return made.get(call);
        };
        return (MetricGroup)
                Proxy.newProxyInstance(MetricGroup.class.getClassLoader(), new Class<?>[] {MetricGroup.class}, handler);
    }
}

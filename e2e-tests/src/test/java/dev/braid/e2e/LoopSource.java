package dev.braid.e2e;

import dev.braid.engine.FlinkRelease;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.watermark.Watermark;

/**
 * A source that can wait in a loop. It stands for Flink's old {@code SourceFunction}, which is in one package in 1.20
 * and in another in Flink 2. It may be a {@link CheckpointedFunction} too.
 */
public interface LoopSource<T> extends Serializable {
    String FLINKS = "org.apache.flink.streaming.api.functions.source." + (FlinkRelease.IS_1_20 ? "" : "legacy.")
            + "SourceFunction";

    interface Output<T> {
        void collectWithTimestamp(T row, long time);

        void emitWatermark(Watermark watermark);

        Object getCheckpointLock();
    }

    void run(Output<T> output);

    void cancel();

    @SuppressWarnings("unchecked") // The stream has the type that it is given.
    default DataStreamSource<T> addTo(StreamExecutionEnvironment env, TypeInformation<T> type) {
        try {
            Class<?> flinks = Class.forName(FLINKS);
            Class<?>[] roles = this instanceof CheckpointedFunction
                    ? new Class<?>[] {flinks, CheckpointedFunction.class}
                    : new Class<?>[] {flinks};
            Object function = Proxy.newProxyInstance(getClass().getClassLoader(), roles, new Adapter(this));
            return (DataStreamSource<T>) StreamExecutionEnvironment.class
                    .getMethod("addSource", flinks, TypeInformation.class)
                    .invoke(env, function, type);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Passes Flink's calls to the source, and the source's to Flink's context. */
    record Adapter(LoopSource<?> source) implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (!method.getName().equals("run")) {
                return call(source, method.getName().equals("cancel") ? LoopSource.class : null, method, arguments);
            }
            Class<?> context = method.getParameterTypes()[0];
            Object output = Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Output.class},
                    (any, asked, values) -> call(arguments[0], context, asked, values));
            return call(source, null, LoopSource.class.getMethod("run", Output.class), new Object[] {output});
        }

        /** Calls the method, or the one like it that {@code owner} has. */
        private static Object call(Object target, Class<?> owner, Method method, Object[] arguments) throws Throwable {
            try {
                return (owner == null ? method : owner.getMethod(method.getName(), method.getParameterTypes()))
                        .invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }
}

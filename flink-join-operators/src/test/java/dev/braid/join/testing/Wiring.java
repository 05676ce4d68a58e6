package dev.braid.join.testing;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Gives the job of a {@link PipelineDriver} its inputs in place of sources, and takes its outputs in place of sinks.
 */
public final class Wiring {
    final StreamExecutionEnvironment environment;
    final Map<Integer, String> inletsByNode = new HashMap<>();
    final Map<Integer, String> outletsByNode = new HashMap<>();

    Wiring(Configuration configuration) {
        environment = new StreamExecutionEnvironment(
                configuration, Thread.currentThread().getContextClassLoader());
    }

    /**
     * Returns the stream of what the test sends to an inlet. Ask once for each inlet, and use the stream as often as
     * you need. It has one subtask, and counts as unbounded.
     *
     * @param inlet the inlet
     * @param <T> the rows
     * @return its stream
     * @throws IllegalArgumentException if an inlet of this name is wired already
     */
    public <T> DataStream<T> input(Inlet<T> inlet) {
        DataStream<T> stream = environment
                .fromSource(new NeverRun<>(inlet.type()), WatermarkStrategy.noWatermarks(), inlet.name(), inlet.type())
                .setParallelism(1);
        register(inletsByNode, stream, inlet.name());
        return stream;
    }

    /**
     * Lets the test read a stream from an outlet.
     *
     * @param outlet the outlet
     * @param stream the stream that is to reach it
     * @param <T> the rows
     * @throws IllegalArgumentException if an outlet of this name is wired already
     */
    public <T> void output(Outlet<T> outlet, DataStream<T> stream) {
        register(outletsByNode, stream.map(row -> row, stream.getType()).setParallelism(1), outlet.name());
    }

    /** Unbounded, as the sources of most jobs are: a test may end an inlet, but nothing can count on that. */
    private static final class NeverRun<T> extends DataGeneratorSource<T> {
        private static final long serialVersionUID = 1L;

        NeverRun(TypeInformation<T> type) {
            super(index -> null, 0, type);
        }

        @Override
        public Boundedness getBoundedness() {
            return Boundedness.CONTINUOUS_UNBOUNDED;
        }
    }

    private static void register(Map<Integer, String> names, DataStream<?> placeholder, String name) {
        if (names.containsValue(name)) {
            throw new IllegalArgumentException("The name '" + name + "' is wired twice; use each name once");
        }
        names.put(placeholder.getId(), name);
    }
}

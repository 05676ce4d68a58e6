package dev.braid.benchmarks.job;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A metric reporter that lets the driver read the running job's gauges. */
public final class Gauges implements MetricReporterFactory, MetricReporter {
    private static final Map<Gauge<?>, String> NAMES = new ConcurrentHashMap<>();

    public Gauges() {}

    /** The current value of every gauge of this name, in any operator or subtask. */
    static List<Long> read(String name) {
        return NAMES.entrySet().stream()
                .filter(gauge -> gauge.getValue().equals(name))
                .map(gauge -> ((Number) gauge.getKey().getValue()).longValue())
                .toList();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Gauge<?> gauge) {
            NAMES.put(gauge, name);
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
        if (metric instanceof Gauge<?> gauge) {
            NAMES.remove(gauge);
        }
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}

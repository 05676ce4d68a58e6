package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.Reading.Verdict;
import dev.braid.connect.internal.TimeReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each row to its input's side output, in its input's type, or to the late or the rejected ones, and counts. */
public final class Router extends ProcessFunction<Reading, Void> {
    public static final OutputTag<JsonRecord> LATE = new OutputTag<>("late", JsonRecord.TYPE);
    public static final OutputTag<JsonRecord> REJECTED = new OutputTag<>("rejected", JsonRecord.TYPE);

    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    /** {@code stated} reads times in other columns than the event time, which the survey did not settle. */
    public record Route<T>(Plan plan, TimeReader stated, Conversion<T> conversion, OutputTag<T> output)
            implements Serializable {
        private TimeReader timesOf(String column) {
            return column.equalsIgnoreCase(plan.timeColumn()) ? plan.times() : stated;
        }
    }

    private record Counters(LongCounter onTime, LongCounter late, LongCounter rejected) {}

    private final String uid;
    private final List<Route<?>> routes;
    private transient List<Counters> counters;

    public Router(String uid, List<Route<?>> routes) {
        this.uid = uid;
        this.routes = List.copyOf(routes);
    }

    public static String accumulator(String uid, int input, Verdict verdict) {
        return uid + "." + input + "." + verdict;
    }

    @Override
    public void open(OpenContext context) {
        counters = new ArrayList<>();
        for (int input = 0; input < routes.size(); input++) {
            counters.add(new Counters(
                    counter(input, Verdict.ON_TIME, "rowsOnTime"),
                    counter(input, Verdict.LATE, "rowsLate"),
                    counter(input, Verdict.REJECTED, "rowsRejected")));
        }
    }

    private LongCounter counter(int input, Verdict verdict, String metric) {
        LongCounter counter = getRuntimeContext().getLongCounter(accumulator(uid, input, verdict));
        MetricGroup group = getRuntimeContext().getMetricGroup().addGroup("braid");
        group.addGroup(routes.get(input).plan().name()).gauge(metric, counter::getLocalValue);
        return counter;
    }

    @Override
    public void processElement(Reading reading, Context context, Collector<Void> none) {
        Counters counts = counters.get(reading.input());
        switch (reading.verdict()) {
            case ON_TIME -> convert(routes.get(reading.input()), reading, context, counts);
            case LATE -> {
                setAside(LATE, reading.record(), context, counts.late());
                if (routes.get(reading.input()).plan().keepLate()) {
                    convert(routes.get(reading.input()), reading, context, counts);
                }
            }
            case END -> {}
            case REJECTED -> setAside(REJECTED, reading.record(), context, counts.rejected());
        }
    }

    private <T> void convert(Route<T> route, Reading reading, Context context, Counters counts) {
        T value;
        try {
            value = Objects.requireNonNull(
                    route.conversion().convert(reading.row(), route::timesOf), "the mapper returned null");
        } catch (Exception e) {
            Plan plan = route.plan();
            String file = plan.parts().get(reading.part()).file().name();
            String reason = e instanceof InputException ? String.valueOf(e.getMessage()) : e.toString();
            if (!plan.divert()) {
                InputException stop = Reading.stop(file, reading.line(), reason);
                stop.initCause(e);
                throw stop;
            }
            JsonRecord report = Reading.report(plan.name(), file, reading.line(), reason, reading.row());
            setAside(REJECTED, report, context, counts.rejected());
            return;
        }
        counts.onTime().add(1L);
        context.output(route.output(), value);
    }

    private void setAside(OutputTag<JsonRecord> output, JsonRecord report, Context context, LongCounter count) {
        count.add(1L);
        if (Long.bitCount(count.getLocalValuePrimitive()) == 1) {
            LOG.warn(
                    "{} {} rows so far; the last is {}, line {}: {}",
                    count.getLocalValue(),
                    output.getId(),
                    report.get("file"),
                    report.get("line"),
                    report.get("reason"));
        }
        context.output(output, report);
    }
}

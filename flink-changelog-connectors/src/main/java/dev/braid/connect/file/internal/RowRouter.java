package dev.braid.connect.file.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.internal.MergedRow.Verdict;
import dev.braid.connect.spi.TimeReader;
import dev.braid.engine.report.Claims;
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

/**
 * Sends each row to its input's side output, in its input's type, or to the late or the rejected ones, and counts. A
 * row that would be lost that way stops the job.
 */
public final class RowRouter extends ProcessFunction<MergedRow, Void> implements Claims.Listener {
    public static final OutputTag<JsonRecord> LATE = new OutputTag<>("late", JsonRecord.TYPE);
    public static final OutputTag<JsonRecord> REJECTED = new OutputTag<>("rejected", JsonRecord.TYPE);

    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(RowRouter.class);

    /** {@code stated} reads times in other columns than the event time, which the survey did not settle. */
    public record Route<T>(ReadPlan plan, TimeReader stated, Conversion<T> conversion, OutputTag<T> output)
            implements Serializable {
        private TimeReader timesOf(String column) {
            return column.equalsIgnoreCase(plan.timeColumn()) ? plan.times() : stated;
        }

        private String fileOf(MergedRow merged) {
            return plan.parts().get(merged.part()).file().name();
        }
    }

    private record Counters(LongCounter onTime, LongCounter late, LongCounter rejected) {}

    private final String uid;
    private final List<Route<?>> routes;
    private transient List<Counters> counters;
    private transient boolean lateIsRead;
    private transient boolean rejectedIsRead;

    public RowRouter(String uid, List<Route<?>> routes) {
        this.uid = uid;
        this.routes = List.copyOf(routes);
    }

    public static String accumulator(String uid, int input, Verdict verdict) {
        return uid + "." + input + "." + verdict;
    }

    @Override
    public void claimed(Claims claims) {
        lateIsRead = claims.isClaimed(LATE);
        rejectedIsRead = claims.isClaimed(REJECTED);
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
    public void processElement(MergedRow merged, Context context, Collector<Void> none) {
        Route<?> route = routes.get(merged.input());
        Counters counts = counters.get(merged.input());
        RowPolicy policy = route.plan().policy();
        switch (merged.verdict()) {
            case ON_TIME -> convert(route, merged, context, counts);
            case LATE -> {
                if (!takesLate(policy)) {
                    throw policy.late(route.fileOf(merged), merged.line(), merged.reason());
                }
                late(route, merged, context, counts);
            }
            case OUTLIER -> {
                if (!policy.keepLate() && (rejectedIsRead || (policy.dropUnreadable() && !lateIsRead))) {
                    setAside(REJECTED, merged.record(), context, counts.rejected());
                } else if (takesLate(policy)) {
                    late(route, merged, context, counts);
                } else {
                    throw policy.outlier(route.fileOf(merged), merged.line(), merged.reason());
                }
            }
            case END -> {}
            case REJECTED -> {
                if (policy.skips(merged.record().get("row"))) {
                    return;
                }
                if (!takesUnreadable(policy)) {
                    throw policy.unreadable(route.fileOf(merged), merged.line(), merged.reason());
                }
                setAside(REJECTED, merged.record(), context, counts.rejected());
            }
        }
    }

    private boolean takesLate(RowPolicy policy) {
        return lateIsRead || policy.dropLate() || policy.keepLate();
    }

    private boolean takesUnreadable(RowPolicy policy) {
        return policy.divert() && (rejectedIsRead || policy.dropUnreadable());
    }

    private void late(Route<?> route, MergedRow merged, Context context, Counters counts) {
        setAside(LATE, merged.record(), context, counts.late());
        if (route.plan().policy().keepLate()) {
            convert(route, merged, context, counts);
        }
    }

    private <T> void convert(Route<T> route, MergedRow merged, Context context, Counters counts) {
        T value;
        try {
            value = Objects.requireNonNull(
                    route.conversion().convert(merged.row(), route::timesOf), "the mapper returned null");
        } catch (JobStoppedException stop) {
            throw stop;
        } catch (Exception e) {
            ReadPlan plan = route.plan();
            String file = route.fileOf(merged);
            String reason = e instanceof InputException ? String.valueOf(e.getMessage()) : e.toString();
            if (!takesUnreadable(plan.policy())) {
                InputException stop = plan.policy().unreadable(file, merged.line(), reason);
                stop.initCause(e);
                throw stop;
            }
            JsonRecord report = MergedRow.report(plan.name(), file, merged.line(), reason, merged.row());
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

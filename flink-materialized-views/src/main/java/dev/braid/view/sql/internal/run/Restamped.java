package dev.braid.view.sql.internal.run;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.operator.Upstream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives a created stream the event times of its {@code TIMESTAMP} column.
 *
 * <p>The partitions of a backlog arrive far apart, so disorder is not measured in the order of arrival. A row's new
 * time moves the watermark only once the input's watermark has passed its old time. Nothing is stored: after a restore
 * the watermark waits for the next rows.
 */
final class Restamped extends ChainedOperator<SqlRow> implements OneInputStreamOperator<SqlRow, SqlRow> {
    private static final long serialVersionUID = 1L;
    private static final long DEFAULT_DISORDER = 5_000;
    private static final int MOST_PENDING = 10_000;

    private final String name;
    private final JsonRows json;
    private final @Nullable Long disorder;

    /** The greatest new time for each old one that is still open. Both rise together. */
    private final TreeMap<Long, Long> pending = new TreeMap<>();

    private long closed = Long.MIN_VALUE;
    private long sent = Long.MIN_VALUE;

    private Restamped(String name, JsonRows json, @Nullable Long disorder) {
        this.name = name;
        this.json = json;
        this.disorder = disorder;
    }

    static DataStream<SqlRow> apply(Script script, Relation stream, DataStream<SqlRow> rows) {
        Long disorder = stream.time().disorder();
        // Without a stated disorder, the time of an input that ends closes at its end.
        if (disorder == null && !Upstream.isBounded(rows)) {
            disorder = DEFAULT_DISORDER;
        }
        String uid = stream.uid("times");
        SingleOutputStreamOperator<SqlRow> restamped = rows.transform(
                        uid, SqlRow.TYPE, new Restamped(stream.name(), JsonRows.of(stream), disorder))
                .uid(uid);
        // A subtask without rows would hold its readers' time back.
        return restamped.setParallelism(script.isRead(stream) ? 1 : rows.getParallelism());
    }

    @Override
    public void processElement(StreamRecord<SqlRow> record) {
        long time;
        try {
            time = json.time(record.getValue());
        } catch (InputException e) {
            throw new JobStoppedException(
                    "the row " + JobStoppedException.quote(record.getValue()) + " of " + name + " cannot be stamped: "
                            + e.getMessage() + ". Leave it out with WHERE, or use COALESCE",
                    e);
        }
        output.collect(new StreamRecord<>(record.getValue(), time));
        // One row from the future must not make all others late.
        long believed = Math.min(time, getProcessingTimeService().getCurrentProcessingTime());
        if (!record.hasTimestamp() || record.getTimestamp() <= closed) {
            advance(believed);
        } else {
            remember(record.getTimestamp(), believed);
        }
    }

    private void remember(long old, long time) {
        Map.Entry<Long, Long> earlier = pending.floorEntry(old);
        if (earlier != null && earlier.getValue() >= time) {
            return;
        }
        pending.put(old, time);
        for (var later = pending.higherEntry(old);
                later != null && later.getValue() <= time;
                later = pending.higherEntry(old)) {
            pending.remove(later.getKey());
        }
        if (pending.size() > MOST_PENDING) {
            // To forget an entry only delays the watermark.
            pending.remove(Objects.requireNonNull(pending.lowerKey(pending.lastKey())));
        }
    }

    @Override
    public void processWatermark(Watermark mark) {
        closed = mark.getTimestamp();
        SortedMap<Long, Long> passed = pending.headMap(closed, true);
        if (closed == Long.MAX_VALUE) {
            sent = closed;
            output.emitWatermark(mark);
        } else if (!passed.isEmpty()) {
            advance(Objects.requireNonNull(passed.get(passed.lastKey())));
        }
        passed.clear();
    }

    private void advance(long time) {
        long watermark = disorder == null ? sent : Times.minus(time, disorder + 1);
        if (watermark > sent) {
            sent = watermark;
            output.emitWatermark(new Watermark(sent));
        }
    }
}

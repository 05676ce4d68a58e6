package dev.braid.cli.join;

import dev.braid.cli.run.Counted;
import dev.braid.cli.run.Reports;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.LateReports;
import dev.braid.connect.file.FileRows.Counts;
import dev.braid.join.JoinResult;
import dev.braid.join.Joiner;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The two sides of a join, with timestamps and watermarks, and the reports of the rows that either sets aside. */
final class Inputs {
    final SideOptions leftSide;
    final SideOptions rightSide;

    private final InputSettings reading;
    private final boolean profiled;
    private final List<JoinSource> sources;

    Inputs(SideOptions left, SideOptions right, InputSettings reading, boolean profiled) {
        this.leftSide = left;
        this.rightSide = right;
        this.reading = reading;
        this.profiled = profiled;
        // A table that is looked up has loaded when its reader ends, so it needs one of its own.
        boolean together = left.isPlainFile() && right.isPlainFile() && right.role() != SideOptions.Role.LOOKED_UP;
        List<JoinSource> opened =
                together ? PlainFile.read(reading, "files", List.of(left, right)) : List.of(open(left), open(right));
        boolean mixed = opened.get(0).isDelimited() != opened.get(1).isDelimited();
        this.sources = opened.stream()
                .map(source -> mixed && source.isDelimited() ? source.besideTypedValues() : source)
                .toList();
    }

    private JoinSource open(SideOptions side) {
        if (side.debezium()) {
            return new DebeziumSource(side, reading);
        }
        return side.isKafka()
                ? new PlainTopic(side, reading)
                : PlainFile.read(reading, side.name() + "-file", List.of(side)).get(0);
    }

    DataStream<JsonRecord> rows(SideOptions side) {
        DataStream<JsonRecord> rows = source(side).rows();
        if (profiled) {
            Profile.watch(rows, side);
        }
        return rows;
    }

    ChangelogTable<String, JsonRecord> table(SideOptions side, @Nullable Duration ttl) {
        TableBuilder<String, JsonRecord> table = source(side).table();
        return (ttl == null ? table.keepForever() : table.expireAfter(ttl)).uid(side.name());
    }

    Joiner<JsonRecord, JsonRecord, Tuple2<JsonRecord, JsonRecord>> joiner() {
        return new Pairs(profiled);
    }

    /** A stream join's results. Its late rows join the reports. */
    <O> DataStream<O> output(JoinResult<JsonRecord, JsonRecord, O> result) {
        DataStream<O> output = result.output();
        reportLate(leftSide, result.lateLeft());
        reportLate(rightSide, result.lateRight());
        return output;
    }

    void reportLate(SideOptions side, DataStream<JsonRecord> rows) {
        String input = side.name();
        reports().addLate(LateReports.of(rows, input, input + "-late", row -> row), side.counter(SideOptions.LATE));
    }

    Reports reports() {
        return reading.reports();
    }

    boolean isEndless() {
        return reading.kafka().isEndless(leftSide.location(), rightSide.location());
    }

    /** What must be the same for a checkpoint's place in the inputs to hold, by a name fit for a message. */
    Map<String, String> identity() {
        Map<String, String> identity = new LinkedHashMap<>();
        for (SideOptions side : List.of(leftSide, rightSide)) {
            source(side)
                    .checksum()
                    .ifPresent(sum -> identity.put("the checksum of the --" + side.name() + " input", sum));
        }
        return identity;
    }

    Counts counts(SideOptions side, Map<String, Object> accumulators) {
        Counts own = source(side).counts(accumulators);
        return new Counts(
                own.read(), own.late() + Counted.total(accumulators, side.counter(SideOptions.LATE)), own.rejected());
    }

    /** Of both sides, and of the results that could not be written. */
    Counts counts(Map<String, Object> accumulators) {
        Counts left = counts(leftSide, accumulators);
        Counts right = counts(rightSide, accumulators);
        return new Counts(
                left.read() + right.read(),
                left.late() + right.late(),
                left.rejected() + right.rejected() + Counted.total(accumulators, Reports.UNWRITTEN));
    }

    private JoinSource source(SideOptions side) {
        return sources.get(side.equals(leftSide) ? 0 : 1);
    }
}

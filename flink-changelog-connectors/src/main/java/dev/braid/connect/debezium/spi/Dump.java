package dev.braid.connect.debezium.spi;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Flattened;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.internal.FileSurvey;
import dev.braid.connect.file.internal.Merge;
import dev.braid.connect.file.internal.MergedRow;
import dev.braid.connect.file.internal.ReadPlan;
import dev.braid.connect.file.internal.Request;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.InOrder;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** A file of Kafka records, one on each line, of any number of topics. */
public final class Dump {
    private static final int MOST_LISTED = 30;
    private static final Set<String> MARKERS = Set.of("BEGIN", "END");

    private Dump() {}

    /** The events of one line: none if it is of another topic. */
    public record Line(List<ChangeEvent> events) {}

    /** One table's part of the dump. It has no time, so it is read whole before any watermark. */
    public static FileInput<Line> input(String path, TableSpec spec, Binding<?, ?> binding) {
        return FileInput.of(path, InferredTypes.of(Line.class), new LineParser(spec, binding))
                .skipNulls();
    }

    public static DataStream<ChangeEvent> events(DataStream<Line> lines, String uid) {
        return InOrder.flatMap(
                lines,
                uid + "-events",
                ChangeEvent.TYPE,
                (line, out) -> line.events().forEach(out::collect));
    }

    /** A misspelt topic must not pass for an empty table. A file without records is let through. */
    public static void requireTopics(String path, Collection<String> wanted) {
        Set<String> seen = new LinkedHashSet<>();
        scan(path, line -> !seen.add(Message.topicOf(line)) || !seen.containsAll(wanted));
        requireAmong(path, seen, wanted);
    }

    /** As {@link #requireTopics}, for topics that a scan has seen. */
    public static void requireAmong(String path, Set<String> seen, Collection<String> wanted) {
        for (String topic : wanted) {
            if (!seen.isEmpty() && !seen.contains(topic)) {
                throw new InputException(path + " has no topic " + Names.quoted(topic) + "; it has " + listed(seen));
            }
        }
    }

    /** The topics that hold changes of rows. */
    public static Set<String> tableTopics(String path) {
        Set<String> topics = new LinkedHashSet<>();
        scan(path, line -> {
            if (!topics.contains(Message.topicOf(line)) && isOfTable(Message.of(line))) {
                topics.add(Message.topicOf(line));
            }
            return true;
        });
        return topics;
    }

    /** A flattened row is any record with a key that is no marker, heartbeat or change of a schema. */
    private static boolean isOfTable(Message message) {
        JsonRecord value = message.value().payload();
        if (value == null) {
            return false;
        }
        Set<String> fields = value.fields().keySet();
        return !Flattened.isRow(value)
                || (message.key().payload() != null
                        && !message.topic().startsWith("__debezium")
                        && !fields.containsAll(List.of("source", "ddl"))
                        && !(fields.contains("id")
                                && MARKERS.contains(
                                        String.valueOf(value.fields().get("status")))));
    }

    /** Whether a change of this topic names its transaction. */
    public static boolean namesTransactions(String path, String topic) {
        AtomicBoolean found = new AtomicBoolean();
        scan(path, line -> {
            JsonRecord value = topic.equals(Message.topicOf(line))
                    ? Message.of(line).value().payload()
                    : null;
            found.set(value != null
                    && (value.fields().get("transaction") instanceof JsonRecord
                            || value.fields().get("__transaction_id") != null));
            return !found.get();
        });
        return found.get();
    }

    public static String listed(Collection<String> topics) {
        return topics.stream().limit(MOST_LISTED).collect(Collectors.joining(", "))
                + (topics.size() > MOST_LISTED ? " and more" : "");
    }

    /** Offers lines while more are wanted. One that cannot be read is passed over: the job will report it. */
    public static void scan(String path, Predicate<JsonRecord> wantsMore) {
        try (Merge lines = new Merge(List.of(plan(path)))) {
            boolean more = true;
            for (MergedRow line = lines.next(); more && line != null; line = lines.next()) {
                try {
                    more = line.verdict() != MergedRow.Verdict.ON_TIME || wantsMore.test(line.record());
                } catch (InputException unreadable) {
                    more = true;
                }
            }
        }
    }

    /** Differs if the dump's contents differ. */
    public static long fingerprint(String path) {
        return plan(path).fingerprint();
    }

    private static ReadPlan plan(String path) {
        return FileSurvey.plan(
                path, new Request(path, null, TimeReader.UNSTATED, List.of(), List.of(), null, true, false));
    }

    private static final class LineParser implements MapFunction<JsonRecord, Line> {
        private static final long serialVersionUID = 1L;

        private final TableSpec spec;
        private final Binding<?, ?> binding;
        private transient @Nullable EventParser parser;

        LineParser(TableSpec spec, Binding<?, ?> binding) {
            this.spec = spec;
            this.binding = binding;
        }

        @Override
        public Line map(JsonRecord line) {
            if (parser == null) {
                parser = new EventParser(spec, binding);
            }
            return new Line(Message.topicOf(line).equals(spec.topic()) ? parser.parse(Message.of(line)) : List.of());
        }
    }
}

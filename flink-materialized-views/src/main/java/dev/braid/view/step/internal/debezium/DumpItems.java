package dev.braid.view.step.internal.debezium;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.Dump;
import dev.braid.connect.debezium.spi.Message;
import dev.braid.connect.debezium.spi.SchemaCheck;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.InOrder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Reads the topics from a dump. Its topics may come in any order, so the snapshot's end is looked up beforehand. */
public final class DumpItems implements MapFunction<JsonRecord, DumpItems.Line> {
    private static final long serialVersionUID = 1L;

    /** The items of one line. */
    public record Line(List<Item> items) {}

    private final String transactionTopic;
    private final List<SteppedTable<?, ?>> sources;

    /** The dump's last snapshot row of these tables, or null if it has none. */
    private final @Nullable String lastRow;

    private transient @Nullable ItemParser parser;

    private DumpItems(String transactionTopic, List<SteppedTable<?, ?>> sources, @Nullable String lastRow) {
        this.transactionTopic = transactionTopic;
        this.sources = List.copyOf(sources);
        this.lastRow = lastRow;
    }

    public static DataStream<Item> read(
            StreamExecutionEnvironment env,
            String path,
            String transactionTopic,
            List<SteppedTable<?, ?>> sources,
            String uid) {
        Survey survey = new Survey(sources.stream().map(SteppedTable::topic).toList());
        Dump.scan(path, survey);
        survey.check(path, transactionTopic);
        sources.forEach(table -> SchemaCheck.ofDump(path, table.spec()));
        DumpItems parser =
                new DumpItems(transactionTopic, sources, survey.lastRow == null ? null : survey.lastRow.toString());
        FileInput<Line> input = FileInput.of(path, InferredTypes.of(Line.class), parser)
                .name(uid)
                .skipNulls();
        DataStream<Line> lines = FileRows.read(env, uid + "-dump", input).rows(input);
        return InOrder.flatMap(
                lines, uid + "-items", Item.TYPE, (line, out) -> line.items().forEach(out::collect));
    }

    @Override
    public Line map(JsonRecord line) {
        List<Item> items = new ArrayList<>();
        boolean first = parser == null;
        if (parser == null) {
            parser = new ItemParser(transactionTopic, sources);
        }
        if (parser.reads(Message.topicOf(line))) {
            parser.parse(Message.of(line), items::add);
        }
        if (lastRow == null ? first : lastRow.equals(line.toString())) {
            items.add(Item.progress(Item.Progress.Kind.READ, "", 0, 0));
        }
        return new Line(items);
    }

    private static final class Survey implements Predicate<JsonRecord> {
        private final List<String> tables;
        private final Set<String> topics = new LinkedHashSet<>();
        private @Nullable JsonRecord lastRow;
        private boolean streams;

        Survey(List<String> tables) {
            this.tables = tables;
        }

        @Override
        public boolean test(JsonRecord line) {
            String topic = Message.topicOf(line);
            topics.add(topic);
            if (tables.contains(topic)) {
                boolean read = Message.of(line).read();
                lastRow = read ? line : lastRow;
                streams |= !read;
            }
            return true;
        }

        /** A dump that is all snapshot needs no markers. */
        void check(String path, String transactionTopic) {
            Dump.requireAmong(path, topics, tables);
            Dump.requireAmong(path, topics, streams ? List.of(transactionTopic) : List.of());
        }
    }
}

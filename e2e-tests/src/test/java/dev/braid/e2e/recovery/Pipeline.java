package dev.braid.e2e.recovery;

import dev.braid.common.OperatorIds;
import dev.braid.e2e.recovery.Transcript.Line;
import dev.braid.table.ChangelogTable;
import dev.braid.table.InOrder;
import dev.braid.table.TableBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Some of Braid's operators, and their results by nested loops. Its name starts each of its uids.
 *
 * @param oracle from the input so far, what the transcript must hold
 */
record Pipeline(
        String name, Function<Inputs, DataStream<Line>> build, Function<List<Entry>, Map<String, String>> oracle) {
    static final TypeInformation<Line> LINE = TypeInformation.of(Line.class);

    static final List<Pipeline> ALL = Stream.of(
                    StreamPipelines.all(),
                    FunctionPipelines.all(),
                    TablePipelines.all(),
                    ViewPipelines.all(),
                    MultiEnrichmentPipelines.all(),
                    SearchPipelines.all(),
                    PickPipelines.all(),
                    HeldTypePipelines.ofKafka())
            .flatMap(List::stream)
            .toList();

    /** What a pipeline builds on. */
    record Inputs(String uid, List<DataStream<Entry>> streams) {
        DataStream<Entry> get(int input) {
            return streams.get(input);
        }

        TableBuilder<String, Entry> upserts(int input) {
            return ChangelogTable.fromUpserts(get(input), Entry::key).deleteWhen(entry -> entry.ref() == null);
        }

        ChangelogTable<String, Entry> table(int input) {
            return upserts(input).keepForever().uid(uid + "-input-" + input);
        }
    }

    static Pipeline ofEvents(
            String name, Function<Inputs, DataStream<String>> build, Function<List<Entry>, Stream<String>> oracle) {
        return new Pipeline(
                name,
                inputs -> OperatorIds.stateless(
                        build.apply(inputs).map(event -> new Line(name + " " + event, null, 1), LINE)),
                counted(name, oracle));
    }

    static Function<List<Entry>, Map<String, String>> counted(String name, Function<List<Entry>, Stream<String>> rows) {
        return entries -> rows.apply(entries)
                .collect(Collectors.groupingBy(
                        row -> name + " " + row, Collectors.collectingAndThen(Collectors.counting(), String::valueOf)));
    }

    static Pipeline ofTable(
            String name, Function<Inputs, ChangelogTable<?, ?>> build, Function<List<Entry>, Map<String, ?>> oracle) {
        return new Pipeline(
                name,
                inputs -> lines(name, build.apply(inputs)),
                entries -> oracle.apply(entries).entrySet().stream()
                        .collect(Collectors.toMap(
                                row -> name + " " + row.getKey(), row -> String.valueOf(row.getValue()))));
    }

    private static <K, V> DataStream<Line> lines(String name, ChangelogTable<K, V> table) {
        return InOrder.flatMap(
                table.changes(),
                name + "-lines",
                LINE,
                (change, out) -> out.collect(new Line(
                        name + " " + change.key(), change.isUpsert() ? String.valueOf(change.value()) : null, 0)));
    }
}

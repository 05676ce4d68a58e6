package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.PARENTS;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.common.OperatorIds;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinedKey;
import dev.braid.table.Change;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Braid's own types as users keep them: in Flink's keyed state, and as the rows that a join holds. */
final class HeldTypePipelines {
    private static final long REACH = 60;

    private HeldTypePipelines() {}

    private interface Maker<T> extends Function<Entry, T>, Serializable {}

    /** A type, how an entry becomes a value of it, and a text that shows all of that value. */
    private record Kind<T>(String name, TypeInformation<T> type, Maker<T> make, Shown<T> show) implements Serializable {
        String shown(Entry entry) {
            return show.apply(make.apply(entry));
        }
    }

    private interface Shown<T> extends Function<T, String>, Serializable {}

    static List<Pipeline> all() {
        return Stream.<Kind<?>>of(
                        new Kind<JoinedKey<String, Integer>>(
                                "joined-key",
                                JoinedKey.type(Types.STRING, Types.INT),
                                entry -> entry.id() % 2 == 0
                                        ? JoinedKey.ofLeft(entry.key())
                                        : JoinedKey.ofRight(entry.id()),
                                JoinedKey::toString),
                        new Kind<Change<String, Integer>>(
                                "change",
                                Change.type(Types.STRING, Types.INT),
                                HeldTypePipelines::change,
                                HeldTypePipelines::show),
                        new Kind<Weighted<String>>(
                                "weighted",
                                Weighted.type(Types.STRING),
                                entry -> Weighted.of(entry.key(), (entry.id() % 2 == 0 ? 1L : -1L) << entry.id() % 50),
                                Weighted::toString))
                .flatMap(kind -> Stream.of(inKeyedState(kind), inAJoin(kind)))
                .toList();
    }

    /** Apart from {@link #all}, whose stored savepoints must each hold every one of those. */
    static List<Pipeline> ofKafka() {
        return List.of(inAJoin(new Kind<KafkaRecord<String>>(
                "kafka-record",
                KafkaRecord.type(Types.STRING),
                entry -> new KafkaRecord<>(
                        "v" + entry.key(),
                        "topic",
                        entry.id() % 3,
                        entry.id(),
                        entry.time(),
                        KafkaHeaders.NONE.withText("trace", entry.ref())),
                row -> row + " " + row.timestamp() + " " + row.headers().text("trace"))));
    }

    private static Change<String, Integer> change(Entry entry) {
        Change<String, Integer> change = entry.id() % 7 == 0
                ? Change.truncate()
                : entry.ref() == null ? Change.delete(entry.key()) : Change.upsert(entry.key(), entry.id());
        change = entry.id() % 3 == 0 && change.isUpsert() ? change.asSnapshot() : change;
        return entry.id() % 2 == 0 ? change.withVersion(entry.id()) : change;
    }

    private static String show(Change<String, Integer> change) {
        return List.of(
                        change.isTruncate() ? "truncate" : change.key(),
                        change.isUpsert() ? change.value() : "none",
                        change.version(),
                        change.isSnapshot())
                .toString();
    }

    private static <T> Pipeline inKeyedState(Kind<T> kind) {
        return Pipeline.ofEvents(
                kind.name() + "-state",
                in -> in.get(RIGHT)
                        .keyBy(Entry::key)
                        .map(new Previous<>(kind), Types.STRING)
                        .uid(in.uid()),
                all -> {
                    Map<String, Entry> last = new HashMap<>();
                    return Entry.of(all, RIGHT).stream().map(entry -> {
                        Entry before = last.put(entry.key(), entry);
                        return entry.id() + " " + (before == null ? "first" : kind.shown(before));
                    });
                });
    }

    /** Every tenth row meets all the values of the time before it. */
    private static <T> Pipeline inAJoin(Kind<T> kind) {
        return Pipeline.ofEvents(
                kind.name() + "-join",
                in -> {
                    DataStream<T> made = OperatorIds.stateless(
                                    in.get(PARENTS).map(entry -> kind.make().apply(entry), kind.type()))
                            .setParallelism(1);
                    return IntervalJoin.of(
                                    made,
                                    OperatorIds.stateless(in.get(PARENTS).filter(entry -> entry.id() % 10 == 0))
                                            .setParallelism(1))
                            .on(value -> 0, probe -> 0, Types.INT)
                            .between(Duration.ZERO, Duration.ofMillis(REACH))
                            .uid(in.uid())
                            .inner((value, probe) ->
                                    probe.id() + " " + kind.show().apply(value))
                            .returns(Types.STRING)
                            .output();
                },
                all -> Entry.of(all, PARENTS).stream()
                        .filter(probe -> probe.id() % 10 == 0)
                        .flatMap(probe -> Entry.of(all, PARENTS).stream()
                                .filter(entry -> entry.time() <= probe.time() && probe.time() - entry.time() <= REACH)
                                .map(entry -> probe.id() + " " + kind.shown(entry))));
    }

    /** Gives each row the value that was made from the one before it. */
    private static final class Previous<T> extends RichMapFunction<Entry, String> {
        private static final long serialVersionUID = 1L;

        private final Kind<T> kind;
        private transient ValueState<T> last;

        Previous(Kind<T> kind) {
            this.kind = kind;
        }

        @Override
        public void open(OpenContext context) {
            last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", kind.type()));
        }

        @Override
        public String map(Entry entry) throws IOException {
            T before = last.value();
            last.update(kind.make().apply(entry));
            return entry.id() + " " + (before == null ? "first" : kind.show().apply(before));
        }
    }
}

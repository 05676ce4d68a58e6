package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A job from three tables of items to one result, whose changes it reads as text. */
final class Tables implements AutoCloseable {
    static final TypeInformation<Change<Integer, Item>> CHANGES =
            Change.type(Types.INT, TypeInformation.of(Item.class));
    static final int A = 0;
    static final int B = 1;
    static final int C = 2;

    final List<Inlet<Change<Integer, Item>>> inlets =
            IntStream.range(0, 3).mapToObj(i -> new Inlet<>("in" + i, CHANGES)).toList();
    final Outlet<Change<String, String>> outlet = new Outlet<>("out");
    final PipelineDriver driver;
    private final List<Inlet<?>> used = new ArrayList<>();

    /** Gives a job its inputs, each made when it is first asked for. */
    interface Inputs {
        TableBuilder<Integer, Item> builder(int input);

        default ChangelogTable<Integer, Item> forever(int input) {
            return builder(input).keepForever().uid("table" + input);
        }
    }

    Tables(DriverOptions options, Function<Inputs, ChangelogTable<?, ?>> job) {
        driver = PipelineDriver.start(options, wiring -> wire(wiring, job));
    }

    Tables(Function<Inputs, ChangelogTable<?, ?>> job) {
        this(DriverOptions.defaults().parallelism(2), job);
    }

    Tables upgrade(Function<Inputs, ChangelogTable<?, ?>> job) {
        driver.upgrade(wiring -> wire(wiring, job));
        return this;
    }

    boolean reads(int input) {
        return used.contains(inlets.get(input));
    }

    Tables send(int input, Change<Integer, Item> change, long time) {
        driver.send(inlets.get(input), change, time);
        return this;
    }

    Tables put(int input, int id, Integer ref, int value, long time) {
        return send(input, Change.upsert(id, new Item(id, ref, value)), time);
    }

    Tables put(int input, int id, Integer ref, int value) {
        driver.sendUntimed(inlets.get(input), Change.upsert(id, new Item(id, ref, value)));
        return this;
    }

    Tables delete(int input, int id) {
        driver.sendUntimed(inlets.get(input), Change.delete(id));
        return this;
    }

    Tables watermark(long watermark) {
        List.copyOf(used).forEach(inlet -> driver.watermark(inlet, watermark));
        return this;
    }

    Tables clock(long now) {
        driver.processingTime(now);
        return this;
    }

    List<Emitted<Change<String, String>>> take() {
        return driver.take(outlet);
    }

    /** Each change is "key: value", or "key deleted". */
    Tables expect(String... changes) {
        assertThat(take()).map(emitted -> text(emitted.value())).containsExactlyInAnyOrder(changes);
        return this;
    }

    /** The same with "@time" after each. */
    Tables expectTimed(String... changes) {
        assertThat(take())
                .map(emitted -> text(emitted.value()) + " @" + emitted.timestamp())
                .containsExactlyInAnyOrder(changes);
        return this;
    }

    long metric(String uid, String name) {
        return driver.metric(uid, "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public void close() {
        driver.close();
    }

    private void wire(Wiring wiring, Function<Inputs, ChangelogTable<?, ?>> job) {
        Map<Integer, DataStream<Change<Integer, Item>>> streams = new TreeMap<>();
        ChangelogTable<?, ?> result = job.apply(
                input -> ChangelogTable.fromChanges(streams.computeIfAbsent(input, i -> wiring.input(inlets.get(i)))));
        used.clear();
        streams.keySet().forEach(input -> used.add(inlets.get(input)));
        wiring.output(outlet, asText(result));
    }

    private static <K, V> DataStream<Change<String, String>> asText(ChangelogTable<K, V> table) {
        return table.changes()
                .map(
                        change -> change.isUpsert()
                                ? Change.upsert(
                                        change.key().toString(), change.value().toString())
                                : Change.<String, String>delete(change.key().toString()),
                        Change.type(Types.STRING, Types.STRING));
    }

    private static String text(Change<String, String> change) {
        return change.key() + (change.isUpsert() ? ": " + change.value() : " deleted");
    }
}

package dev.braid.e2e.streams;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A Braid job over the same two topics as a {@link StreamsRun}, at parallelism 3. */
final class BraidRun<O> implements AutoCloseable {
    private static final Inlet<Write> LEFT = new Inlet<>("left", TypeInformation.of(Write.class));
    private static final Inlet<Write> RIGHT = new Inlet<>("right", TypeInformation.of(Write.class));

    private final Outlet<O> results = new Outlet<>("results");
    private final PipelineDriver driver;

    BraidRun(BiFunction<DataStream<Write>, DataStream<Write>, DataStream<O>> join) {
        driver = PipelineDriver.start(
                DriverOptions.defaults().parallelism(3).restoreBetweenInputs(false),
                wiring -> wiring.output(results, join.apply(wiring.input(LEFT), wiring.input(RIGHT))));
    }

    static ChangelogTable<String, String> table(DataStream<Write> topic, String uid) {
        DataStream<Change<String, String>> changes = topic.map(
                        write -> write.value() == null
                                ? Change.<String, String>delete(write.key())
                                : Change.upsert(write.key(), write.value()),
                        Change.type(Types.STRING, Types.STRING))
                .setParallelism(1);
        return ChangelogTable.fromChanges(changes).keepForever().uid(uid);
    }

    BraidRun<O> write(Write... script) {
        for (Write write : script) {
            driver.send(write.isLeft() ? LEFT : RIGHT, write, write.time());
        }
        return this;
    }

    /** Of both inputs. The first one also says that the table has loaded. */
    BraidRun<O> watermark(long time) {
        driver.watermark(LEFT, time).watermark(RIGHT, time);
        return this;
    }

    /** The results that have come out since the last call. */
    List<O> take() {
        return driver.take(results).stream().map(Emitted::value).toList();
    }

    @Override
    public void close() {
        driver.close();
    }
}

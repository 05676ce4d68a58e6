package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** A copy of a view that starts at a restore would show only the later rows. */
public class AddedCopyTest {
    private static final Inlet<Item> ITEMS = new Inlet<>("items", Types.POJO(Item.class));

    public record Item(int id) {}

    @Test
    void itIsRefused() throws Exception {
        try (ViewServer server = ViewServer.builder().port(0).start();
                PipelineDriver job = PipelineDriver.start(DriverOptions.defaults(), AddedCopyTest::view)) {
            job.send(ITEMS, new Item(1), 0);
            assertThatThrownBy(() -> job.upgrade(
                            wiring -> server.serve(Served.view("items", view(wiring), Columns.ofRecord(Item.class)))))
                    .hasStackTraceContaining("\"serve-items\" did not read");
        }
    }

    private static ZStream<Item> view(Wiring wiring) {
        DataStream<Item> items = wiring.input(ITEMS);
        StepClock clock =
                StepClock.create(items.getExecutionEnvironment(), "clock").atMost(1);
        ZStream<Item> view = ZStream.inserts(clock.stamp(items)).distinct("distinct");
        wiring.output(new Outlet<>("view"), view.stream());
        return view;
    }
}

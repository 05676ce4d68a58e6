package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.Test;

/** The parts of the API that SQL does not use. Step 1 inserts 3 twice and 4; step 2 takes one 3 back. */
class OwnFunctionsTest {

    private static final Inlet<Weighted<Long>> INPUT = new Inlet<>("rows", Weighted.type(Types.LONG));
    private static final Outlet<Weighted<Long>> OUTPUT = new Outlet<>("changes");

    private static final class Squares implements Aggregate.Fold<Long, Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long empty() {
            return 0L;
        }

        @Override
        public Long add(Long sum, Long row, long weight) {
            return sum + weight * row * row;
        }

        @Override
        public Long result(Long sum) {
            return sum;
        }
    }

    @Test
    void aFoldFollowsWeights() {
        assertThat(changes(rows -> rows.groupAll()
                        .uid("squares")
                        .aggregate(Aggregate.fold(new Squares(), Types.LONG), (all, sum) -> sum, Types.LONG)))
                .containsExactlyInAnyOrder("1: 34 x 1", "2: 34 x -1", "2: 25 x 1");
    }

    @Test
    void aDelayMovesEachChangeToTheNextStep() {
        assertThat(changes(rows -> rows.delay("delay"))).containsExactlyInAnyOrder("2: 3 x 2", "2: 4 x 1", "3: 3 x -1");
    }

    @Test
    void aJoinersNullIsNoResult() {
        assertThat(changes(rows -> rows.join(rows)
                        .on(row -> row, row -> row)
                        .uid("join")
                        .inner((left, right) -> left == 3 ? null : Long.valueOf(left + right))))
                .containsExactly("1: 8 x 1");
    }

    private static List<String> changes(UnaryOperator<ZStream<Long>> view) {
        try (var job = PipelineDriver.start(
                DriverOptions.defaults(),
                wiring -> wiring.output(OUTPUT, view.apply(ZStream.of(wiring.input(INPUT))).stream()))) {
            job.send(INPUT, Weighted.of(3L, 2), 1)
                    .send(INPUT, Weighted.of(4L, 1), 1)
                    .watermark(INPUT, 1);
            job.send(INPUT, Weighted.of(3L, -1), 2).watermark(INPUT, 3);
            return job.take(OUTPUT).stream()
                    .map(each -> each.timestamp() + ": " + each.value().row() + " x "
                            + each.value().weight())
                    .toList();
        }
    }
}

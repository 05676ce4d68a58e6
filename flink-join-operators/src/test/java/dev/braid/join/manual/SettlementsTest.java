package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;

/** An example that docs/own-joins.md shows whole. */
class SettlementsTest {
    private static final long MINUTE = 60_000;

    @Test
    void everyOrderAndPaymentIsAccountedFor() {
        var first = new Settlements.Order("o1", 500);
        var second = new Settlements.Order("o2", 700);
        var ofFirst = new Settlements.Payment("o1", 500);
        var ofNothing = new Settlements.Payment("o9", 100);
        try (var join = JoinDriver.start(
                TypeInformation.of(Settlements.Order.class),
                TypeInformation.of(Settlements.Payment.class),
                DriverOptions.defaults(),
                Settlements::of)) {
            join.left(first, 0).left(second, MINUTE).expect();
            join.right(ofFirst, 2 * MINUTE).expect(new Settlements.Outcome("paid", first, ofFirst));
            join.right(ofNothing, 3 * MINUTE).expect();

            join.watermark(4 * MINUTE).expect(new Settlements.Outcome("stray", null, ofNothing));
            join.watermark(7 * MINUTE).expect(new Settlements.Outcome("reminded", second, null));
            join.watermark(17 * MINUTE).expect(new Settlements.Outcome("unpaid", second, null));
            assertThat(join.stateEntries()).isEmpty();
        }
    }
}

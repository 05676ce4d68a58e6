package com.example;

import com.example.UnpaidOrders.Order;
import com.example.UnpaidOrders.Payment;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;

/** The driver runs the join on this thread, and restores it from a checkpoint between every two inputs. */
class UnpaidOrdersTest {
    private static final long MINUTE = 60_000;

    @Test
    void anOrderIsUnpaidOnceItsFifteenMinutesHavePassed() {
        var orders = TypeInformation.of(Order.class);
        var payments = TypeInformation.of(Payment.class);
        try (var join = JoinDriver.start(orders, payments, DriverOptions.defaults(), UnpaidOrders::unpaid)) {
            Order forgotten = new Order("forgotten", 0);
            join.left(forgotten, 0).left(new Order("paid", 0), 0);
            join.right(new Payment("paid", 5 * MINUTE), 5 * MINUTE);

            join.watermark(15 * MINUTE).expect();
            join.watermark(16 * MINUTE).expect(forgotten);
        }
    }
}

package dev.braid.examples;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.Miss;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Prices each payment in euros at the rate that held when it was made. A replay gives the same prices. */
public final class PricedPayments {
    private static final Duration DISORDER = Duration.ofSeconds(5);

    private PricedPayments() {}

    public record Payment(long orderId, long cents, String currency, Instant paidAt) {}

    public record Rate(String currency, BigDecimal euros, Instant validFrom) {}

    /** A payment with either its price in {@code euros}, or in {@code unpriced} the reason why it found no rate. */
    public record Priced(
            Payment payment,
            @Nullable BigDecimal euros,
            @Nullable Miss unpriced) {
        static Priced of(Payment payment, @Nullable Rate rate, @Nullable Miss miss) {
            if (rate == null) {
                return new Priced(payment, null, miss);
            }
            BigDecimal euros = BigDecimal.valueOf(payment.cents(), 2).multiply(rate.euros());
            return new Priced(payment, euros.setScale(2, RoundingMode.HALF_EVEN), null);
        }
    }

    public static void define(Topics topics) {
        DataStream<Payment> payments = topics.events("payments", Payment.class, "paid_at", Payment::paidAt, DISORDER);
        DataStream<Rate> updates = topics.events("rates", Rate.class, "valid_from", Rate::validFrom, DISORDER);
        ChangelogTable<String, Rate> rates = ChangelogTable.fromUpserts(updates, Rate::currency)
                .keepForever()
                .uid("rates");

        EnrichmentResult<Payment, Priced> priced = TemporalJoin.of(payments, rates)
                .on(Payment::currency)
                .maxAge(Duration.ofDays(1)) // If the feed of rates stops, give no price rather than a stale one.
                .history(Duration.ofMinutes(1))
                .uid("pricing")
                .leftWithReason(Priced::of);

        topics.write("priced-payments", Priced.class, priced.output());
        topics.write("payments-too-late-to-price", Payment.class, priced.late());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Priced payments", args, PricedPayments::define);
    }
}

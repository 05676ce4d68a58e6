package dev.braid.e2e.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.examples.CardPayments;
import dev.braid.examples.CardPayments.Authorization;
import dev.braid.examples.CardPayments.Card;
import dev.braid.examples.CardPayments.DailyRate;
import dev.braid.examples.CardPayments.FeeTier;
import dev.braid.examples.CardPayments.Holder;
import dev.braid.examples.CardPayments.Payment;
import dev.braid.examples.CardPayments.Settled;
import dev.braid.examples.CardPayments.Settlement;
import dev.braid.join.Miss;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;

/** The template's joins on the driver, which restores the job between every two inputs. Kryo is forbidden. */
class CardPaymentsTest {
    private static final Instant NOON = Instant.parse("2024-03-11T12:00:00Z");
    private static final LocalDate FRIDAY = LocalDate.of(2024, 3, 8);

    private static final Inlet<KafkaRecord<Authorization>> AUTHORIZATIONS =
            new Inlet<>("authorizations", KafkaRecord.type(TypeInformation.of(Authorization.class)));
    private static final Inlet<Settlement> SETTLEMENTS = inlet(Settlement.class);
    private static final Inlet<Card> CARDS = inlet(Card.class);
    private static final Inlet<Holder> HOLDERS = inlet(Holder.class);
    private static final Inlet<DailyRate> RATES = inlet(DailyRate.class);
    private static final Inlet<FeeTier> FEES = inlet(FeeTier.class);
    private static final Outlet<Settled> OUT = new Outlet<>("settled");

    @Test
    void aPaymentGetsItsRowsItsFirstSettlementAndItsHeader() {
        Holder holder = new Holder(1, "Harbour Bistro");
        FeeTier small = new FeeTier(1, 0, 2_000L, 10);
        FeeTier large = new FeeTier(2, 2_000, null, 25);
        var paid = authorization(1, 101, 2_000, "GBP");
        var odd = authorization(2, 999, 1_999, "NOK");
        Settlement first = new Settlement(1, 500, NOON.plusSeconds(60));
        DriverOptions options = DriverOptions.defaults().parallelism(2).set(PipelineOptions.GENERIC_TYPES, false);
        try (var job = PipelineDriver.start(options, CardPaymentsTest::wire)) {
            job.send(AUTHORIZATIONS, paid, at(0)).send(AUTHORIZATIONS, odd, at(0));
            job.send(SETTLEMENTS, new Settlement(1, 1_500, NOON.plusSeconds(120)), at(120));
            job.send(SETTLEMENTS, first, at(60));
            job.sendUntimed(CARDS, new Card(101, 1)).sendUntimed(HOLDERS, holder);
            job.sendUntimed(FEES, small).sendUntimed(FEES, large);
            job.send(RATES, rate("1.10", FRIDAY), at(-20)).send(RATES, rate("1.30", FRIDAY.plusDays(3)), at(-10));
            job.send(RATES, rate("1.20", FRIDAY), at(10));
            List.of(CARDS, HOLDERS, FEES).forEach(table -> job.watermark(table, 0));

            assertThat(closeThrough(job, 61))
                    .containsExactly(
                            new Settled(new Payment(paid, holder, new BigDecimal("22.00"), null, large), first));
            assertThat(closeThrough(job, 1_801))
                    .containsExactly(new Settled(new Payment(odd, null, null, Miss.NO_VERSION_YET, small), null));
        }
    }

    private static void wire(Wiring wiring) {
        var tables = new CardPayments.Tables(
                wiring.input(CARDS), wiring.input(HOLDERS), wiring.input(RATES), wiring.input(FEES));
        var payments = CardPayments.enrich(wiring.input(AUTHORIZATIONS), tables);
        wiring.output(
                OUT,
                CardPayments.settle(payments.output(), wiring.input(SETTLEMENTS))
                        .output());
    }

    private static List<Settled> closeThrough(PipelineDriver job, int seconds) {
        List.of(AUTHORIZATIONS, RATES, SETTLEMENTS).forEach(input -> job.watermark(input, at(seconds)));
        return job.take(OUT).stream().map(Emitted::value).toList();
    }

    private static KafkaRecord<Authorization> authorization(long id, long card, long cents, String currency) {
        var row = new Authorization(id, card, cents, currency, FRIDAY.plusDays(1), NOON);
        return new KafkaRecord<>(
                row, "authorizations", 0, id, at(0), KafkaHeaders.NONE.withText("traceparent", "t" + id));
    }

    private static DailyRate rate(String euros, LocalDate validFrom) {
        return new DailyRate("GBP", new BigDecimal(euros), validFrom, NOON);
    }

    private static long at(int seconds) {
        return NOON.plusSeconds(seconds).toEpochMilli();
    }

    private static <T> Inlet<T> inlet(Class<T> type) {
        return new Inlet<>(type.getSimpleName(), TypeInformation.of(type));
    }
}

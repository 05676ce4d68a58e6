package dev.braid.examples;

import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.join.EnrichmentResult;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.join.LookupJoin;
import dev.braid.join.Miss;
import dev.braid.join.MultiEnrichment;
import dev.braid.join.Pick;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each card payment its holder, its price on the day of its booking, its fee, and its first settlement. The
 * payment's trace header passes through to the result.
 */
public final class CardPayments {
    private static final Duration DISORDER = Duration.ofSeconds(5);
    private static final Duration BOOKED_WITHIN = Duration.ofDays(30);
    private static final Duration SETTLED_WITHIN = Duration.ofMinutes(30);

    private CardPayments() {}

    /** Without this, Flink would store a date with Kryo. */
    public static final class Dates extends TypeInfoFactory<LocalDate> {
        @Override
        public TypeInformation<LocalDate> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return Types.LOCAL_DATE;
        }
    }

    public record Authorization(
            long id,
            long cardId,
            long cents,
            String currency,
            @TypeInfo(Dates.class) LocalDate bookedOn,
            Instant authorizedAt) {}

    public record Settlement(long authorizationId, long cents, Instant settledAt) {}

    public record Card(long id, long holderId) {}

    public record Holder(long id, String name) {}

    public record DailyRate(
            String currency,
            BigDecimal euros,
            @TypeInfo(Dates.class) LocalDate validFrom,
            Instant publishedAt) {}

    /** The last tier has no upper bound. */
    public record FeeTier(long id, long fromCents, @Nullable Long untilCents, long feeCents) {}

    /** An enriched authorization. It has either a price in {@code euros}, or in {@code unpriced} the reason why not. */
    public record Payment(
            KafkaRecord<Authorization> authorization,
            @Nullable Holder holder,
            @Nullable BigDecimal euros,
            @Nullable Miss unpriced,
            @Nullable FeeTier fee) {}

    /** The settlement is null if none came in time. */
    public record Settled(Payment payment, @Nullable Settlement settlement) {}

    /** The rows of the four tables. They are passed in as streams, so that a test can feed them without a source. */
    public record Tables(
            DataStream<Card> cards,
            DataStream<Holder> holders,
            DataStream<DailyRate> rates,
            DataStream<FeeTier> fees) {}

    /** Looks each authorization up in the four tables. Its card is found first, because that names the holder. */
    public static EnrichmentResult<KafkaRecord<Authorization>, Payment> enrich(
            DataStream<KafkaRecord<Authorization>> authorizations, Tables tables) {
        ChangelogTable<Long, Card> cards = ChangelogTable.fromUpserts(tables.cards(), Card::id)
                .keepForever()
                .uid("cards");
        ChangelogTable<Long, Holder> holders = ChangelogTable.fromUpserts(tables.holders(), Holder::id)
                .keepForever()
                .uid("holders");
        ChangelogTable<String, DailyRate> rates = ChangelogTable.fromUpserts(tables.rates(), DailyRate::currency)
                .keepForever()
                .uid("rates");
        ChangelogTable<Long, FeeTier> fees = ChangelogTable.fromUpserts(tables.fees(), FeeTier::id)
                .keepForever()
                .uid("fees");

        MultiEnrichment<KafkaRecord<Authorization>> enrich =
                MultiEnrichment.of(authorizations).uid("enrich");
        var rate = enrich.left(facts -> TemporalJoin.of(facts, rates)
                .on(row -> row.fact().value().currency())
                .validAt(row -> row.fact().value().bookedOn(), DailyRate::validFrom, BOOKED_WITHIN)
                .uid("rate"));
        var card = enrich.left(facts -> LookupJoin.of(facts, cards)
                .on(row -> row.fact().value().cardId())
                .uid("card"));
        var holder = enrich.left(facts ->
                LookupJoin.of(facts, holders).on(row -> holderOf(row.get(card))).uid("holder"));
        var fee = enrich.left(facts -> LookupJoin.of(facts, fees)
                .inRange(row -> row.fact().value().cents(), FeeTier::fromCents, FeeTier::untilCents)
                .broadcast(1_000)
                .uid("fee"));
        return enrich.select(row -> new Payment(
                row.fact(), row.get(holder), price(row.fact().value(), row.get(rate)), row.miss(rate), row.get(fee)));
    }

    /** Pairs each payment with the first of its settlements in the next half hour, or with none. */
    public static JoinResult<Payment, Settlement, Settled> settle(
            DataStream<Payment> payments, DataStream<Settlement> settlements) {
        return IntervalJoin.of(payments, settlements)
                .on(payment -> payment.authorization().value().id(), Settlement::authorizationId)
                .between(Duration.ZERO, SETTLED_WITHIN)
                .pick(Pick.FIRST)
                .uid("first-settlement")
                .left(Settled::new);
    }

    public static void define(Topics topics) {
        DataStream<KafkaRecord<Authorization>> authorizations = topics.records(
                "authorizations", Authorization.class, "authorized_at", Authorization::authorizedAt, DISORDER);
        DataStream<Settlement> settlements =
                topics.events("settlements", Settlement.class, "settled_at", Settlement::settledAt, DISORDER);
        DataStream<DailyRate> rates =
                topics.events("daily-rates", DailyRate.class, "published_at", DailyRate::publishedAt, DISORDER);
        Tables tables = new Tables(
                topics.rows("cards", Card.class),
                topics.rows("holders", Holder.class),
                rates,
                topics.rows("fee-tiers", FeeTier.class));

        EnrichmentResult<KafkaRecord<Authorization>, Payment> payments = enrich(authorizations, tables);
        JoinResult<Payment, Settlement, Settled> settled = settle(payments.output(), settlements);

        topics.write(
                "card-payments",
                Settled.class,
                settled.output(),
                result -> result.payment().authorization().headers().only("traceparent"));
        topics.write(
                "authorizations-set-aside",
                Authorization.class,
                payments.late().map(late -> late.value()).uid("set-aside"));
        topics.write("card-payments-read-late", Payment.class, settled.lateLeft());
        topics.write("settlements-read-late", Settlement.class, settled.lateRight());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Card payments", args, CardPayments::define);
    }

    private static @Nullable Long holderOf(@Nullable Card card) {
        return card == null ? null : card.holderId();
    }

    private static @Nullable BigDecimal price(Authorization payment, @Nullable DailyRate rate) {
        return rate == null
                ? null
                : BigDecimal.valueOf(payment.cents(), 2).multiply(rate.euros()).setScale(2, RoundingMode.HALF_EVEN);
    }
}

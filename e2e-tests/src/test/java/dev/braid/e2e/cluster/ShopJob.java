package dev.braid.e2e.cluster;

import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.join.IntervalJoin;
import dev.braid.join.TableJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.RocksDbSetup;
import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** An outer interval join, a temporal join, a foreign-key join and a view, from Kafka to Kafka. */
public final class ShopJob {
    static final long PAYMENT_WINDOW = 300;

    private static final SimpleStringSchema TEXT = new SimpleStringSchema();

    /** A row of any topic: a number that no other row has, and the key that it refers to. */
    public record Item(long serial, String ref) {}

    private ShopJob() {}

    /** The one argument is Kafka's address. */
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        RocksDbSetup.apply(env);
        KafkaCluster kafka = KafkaCluster.at(args[0]);
        DataStream<Item> orders = events(env, kafka, "orders");
        DataStream<Change<String, Item>> customerChanges = changes(env, kafka, "customers");
        DataStream<Change<String, Item>> accountChanges = changes(env, kafka, "accounts");
        var customers =
                ChangelogTable.fromChanges(customerChanges).keepForever().uid("customers");
        var accounts = ChangelogTable.fromChanges(accountChanges).keepForever().uid("accounts");

        var settled = IntervalJoin.of(orders, events(env, kafka, "payments"))
                .on(Item::ref, Item::ref)
                .between(Duration.ZERO, Duration.ofMillis(PAYMENT_WINDOW))
                .uid("settle")
                .full(ShopJob::pair);
        KafkaOutput.events(kafka, "settled", TEXT).uid("settled").write(settled.output());

        var addressed =
                TemporalJoin.of(orders, customers).on(Item::ref).uid("address").left(ShopJob::pair);
        KafkaOutput.events(kafka, "addressed", TEXT).uid("addressed").write(addressed.output());

        var owned = TableJoin.of(accounts, customers)
                .onForeignKey(Item::ref)
                .left(ShopJob::pair)
                .uid("own");
        KafkaOutput.table(kafka, "owned", TEXT, TEXT).uid("owned").write(owned.changes());

        StepClock clock = StepClock.create(env, "clock");
        ZStream<String> totals = ZStream.fromChanges(clock.stampTable(accountChanges))
                .uid("account-rows")
                .groupBy(Item::ref)
                .uid("total")
                .aggregate(Aggregate.sumLong(Item::serial), (owner, sum) -> owner + "=" + sum, Types.STRING);
        KafkaOutput.events(kafka, "totals", TEXT)
                .uid("totals")
                .write(totals.stream().map(change -> change.weight() + " " + change.row(), Types.STRING));

        env.execute("Shop");
    }

    static String pair(@Nullable Item left, @Nullable Item right) {
        return (left == null ? "-" : left.serial()) + "+" + (right == null ? "-" : right.serial());
    }

    private static DataStream<Item> events(StreamExecutionEnvironment env, KafkaCluster kafka, String topic) {
        return KafkaInput.events(kafka, topic, JsonFormat.of(Item.class))
                .uid(topic + "-topic")
                .read(env)
                .rows();
    }

    private static DataStream<Change<String, Item>> changes(
            StreamExecutionEnvironment env, KafkaCluster kafka, String topic) {
        return KafkaInput.table(kafka, topic, TEXT, JsonFormat.of(Item.class))
                .uid(topic + "-topic")
                .read(env)
                .rows();
    }
}

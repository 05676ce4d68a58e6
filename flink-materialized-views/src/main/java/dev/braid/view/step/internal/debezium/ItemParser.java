package dev.braid.view.step.internal.debezium;

import dev.braid.connect.InputException;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.EventParser;
import dev.braid.connect.debezium.spi.Message;
import dev.braid.connect.debezium.spi.TransactionEnd;
import dev.braid.table.Change;
import dev.braid.view.step.internal.debezium.Item.Progress.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the records of the tables' topics and of the transaction topic into items. */
final class ItemParser {
    private final String transactionTopic;
    private final List<SteppedTable<?, ?>> sources;
    private final Map<String, Table> tables = new HashMap<>();
    private boolean sawMarker;
    private long snapshotVersion = Change.NO_VERSION;

    /** {@code streamed} has each partition's latest streamed change. */
    private record Table(
            SteppedTable<?, ?> source, EventParser parser, Map<Integer, ChangeEvent> streamed, Set<String> names) {}

    ItemParser(String transactionTopic, List<SteppedTable<?, ?>> sources) {
        this.transactionTopic = transactionTopic;
        this.sources = sources;
        for (SteppedTable<?, ?> source : sources) {
            EventParser parser = new EventParser(source.spec(), source.binding());
            tables.put(source.topic(), new Table(source, parser, new HashMap<>(), new HashSet<>()));
        }
    }

    boolean reads(String topic) {
        return topic.equals(transactionTopic) || tables.containsKey(topic);
    }

    /** Whether snapshot rows could still come in this partition. */
    boolean awaitsSnapshot(String topic, int partition) {
        Table table = tables.get(topic);
        return table != null && !table.streamed().containsKey(partition);
    }

    void parse(Message message, Consumer<Item> out) {
        Table table = tables.get(message.topic());
        if (table == null) {
            marker(message, out);
        } else if (message.value().payload() != null) {
            requireNamed(table, message.collection());
            List<ChangeEvent> events = table.parser().parse(message);
            if (events.size() > 1) {
                throw new InputException(
                        "it changes the key " + table.source().spec().key() + " and has no record key;"
                                + " set the connector's message.key.columns, so that a marker counts both halves");
            }
            for (ChangeEvent event : events) {
                if (event.snapshot()) {
                    snapshotRow(table, message, event, out);
                } else {
                    streamedRow(table, message, event, out);
                }
            }
        }
    }

    private void marker(Message message, Consumer<Item> out) {
        if (message.partition() != 0) {
            throw new InputException("the transaction topic has several partitions, so the order of commits is lost;"
                    + " create it with one");
        }
        TransactionEnd commit = TransactionEnd.of(message);
        if (!sawMarker) {
            sawMarker = true;
            out.accept(Item.progress(Kind.WRITTEN, transactionTopic, 0, 0));
        }
        if (commit != null) {
            long rows = 0;
            long all = 0;
            for (Map.Entry<String, Long> count : commit.counts().entrySet()) {
                all += count.getValue();
                rows += count.getValue()
                        * sources.stream()
                                .filter(s -> s.isNamed(count.getKey()))
                                .limit(1)
                                .count();
            }
            Item.Marker marker = new Item.Marker(commit.transaction(), commit.position(), commit.time(), rows, all);
            out.accept(new Item(null, marker, null));
        }
    }

    private void snapshotRow(Table table, Message message, ChangeEvent event, Consumer<Item> out) {
        ChangeEvent streamed = table.streamed().get(message.partition());
        if (streamed != null
                && event.time() > streamed.time()
                && event.version() >= streamed.version()
                && (event.version() == Change.NO_VERSION || event.version() != snapshotVersion)) {
            throw new InputException(TransactionBuffer.SECOND_SNAPSHOT);
        }
        out.accept(new Item(new Item.Row(message.topic(), event), null, null));
        if (event.version() > snapshotVersion) {
            snapshotVersion = event.version();
            out.accept(Item.progress(Kind.VERSION, message.topic(), 0, snapshotVersion));
        }
        if (message.snapshot().startsWith("last")) {
            Kind kind = message.snapshot().equals("last") ? Kind.WRITTEN : Kind.TABLE_WRITTEN;
            out.accept(Item.progress(kind, message.topic(), 0, 0));
        }
    }

    private static void streamedRow(Table table, Message message, ChangeEvent event, Consumer<Item> out) {
        if (message.read()) {
            throw new InputException("it is a row of an incremental snapshot, which belongs to no transaction and so to"
                    + " no step; read this table without its transaction topic");
        }
        if (event.transaction() == null || event.order() < 1) {
            throw new InputException("it names no transaction; set the connector's provide.transaction.metadata=true,"
                    + " or read this table without a transaction topic");
        }
        out.accept(new Item(new Item.Row(message.topic(), event), null, null));
        if (table.streamed().put(message.partition(), event) == null) {
            out.accept(Item.progress(Kind.POSITION, message.topic(), message.partition(), Long.MAX_VALUE));
        }
    }

    /** Otherwise no marker would count this table's rows, and they would wait for ever. */
    private static void requireNamed(Table table, @Nullable String collection) {
        if (collection != null && !table.names().contains(collection)) {
            if (!table.source().isNamed(collection)) {
                throw new InputException("it changes the table " + collection + ", which is not the one that the"
                        + " topic is named for; state it with add(table, \"" + collection + "\")");
            }
            table.names().add(collection);
        }
    }
}

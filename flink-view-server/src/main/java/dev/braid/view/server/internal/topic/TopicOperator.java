package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.Oversized;
import dev.braid.connect.kafka.spi.SizeLimit;
import dev.braid.engine.report.Claims;
import dev.braid.view.server.internal.feed.StepOperator;
import dev.braid.view.server.internal.feed.ViewCommit;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Makes a view's records and markers, for an exactly-once Kafka sink that follows it. */
final class TopicOperator extends StepOperator<Outgoing> {
    private static final long serialVersionUID = 1L;

    /** Compaction may in the end remove a marker, as it does any tombstone, so a quiet view writes new ones. */
    private static final long MARKER_EVERY_NANOS = Duration.ofHours(1).toNanos();

    private final Address address;
    private final String fingerprint;
    private final OutputTopic target;
    private final Oversized rule;
    private int partitions;
    private transient List<Long> wholeFrom;
    private transient SizeLimit limit;
    private transient Oversized.Handler oversized;
    private transient long markedAt;
    private transient boolean finished;

    @SuppressWarnings("NullAway.Init") // Flink calls open first.
    TopicOperator(String name, Shape shape, Address address, int partitions, OutputTopic target, Oversized rule) {
        super(name, shape);
        this.address = address;
        this.partitions = partitions;
        this.target = target;
        this.rule = rule;
        fingerprint = shape.fingerprint();
    }

    @Override
    public void open() throws Exception {
        super.open();
        markedAt = System.nanoTime();
        limit = new SizeLimit(target, target.await(true));
        oversized = rule.open(new Claims(getOperatorConfig(), getUserCodeClassloader()), getMetricGroup());
        try (CommittedReader reader = new CommittedReader(address)) {
            Marker last = reader.lastMarker();
            if (last != null) {
                if (!last.view().equalsIgnoreCase(name)) {
                    throw new InputException(address + " holds the view " + last.view() + "; give " + name
                            + " a topic of its own, or delete that one");
                }
                partitions = last.partitions();
                wholeFrom = last.wholeFrom();
            }
            if (last == null
                    || !last.commit().equals(lastCommit())
                    || last.lostBefore(reader.start(partitions)) != null) {
                reconcile(reader, last);
            }
        }
    }

    /**
     * The topic is not where the job's state left it: the job is new or has gone back to a savepoint, the topic was
     * replaced or has lost records, or a transaction timed out. One commit makes the topic equal to the state again.
     */
    private void reconcile(CommittedReader reader, @Nullable Marker inTopic) throws Exception {
        if (inTopic == null) {
            // Rows without a marker: theirs was compacted away while no job ran.
            reader.start(partitions);
            reader.readToEnd(record -> {
                Marker marker = Marker.of(record);
                continueAfter(
                        marker == null
                                ? Stamp.of(record).commit()
                                : marker.commit().number());
            });
        } else {
            continueAfter(inTopic.commit().number());
        }
        long commit = lastCommit().number() + 1;
        List<Long> beginnings = reader.start(partitions);
        boolean truncated = beginnings.stream().anyMatch(beginning -> beginning > 0);
        reader.readToEnd(record -> {
            if (Marker.of(record) == null) {
                Stamp stamp = Stamp.of(record);
                Entry entry = stamp.entry(record);
                if (entry.copies() > 0 && !holds(entry.key())) {
                    send(new Stamp(commit, Math.max(lastCommit().step(), 0), 0, stamp.fingerprint())
                            .on(record.partition(), Entry.gone(entry.key())));
                }
            }
        });
        wholeFrom = truncated ? beginnings : List.of();
        restateAll();
        commit(true);
    }

    @Override
    protected void emit(long commit, long step, Entry entry) {
        int partition = Utils.toPositive(Utils.murmur2(entry.key().getBytes(UTF_8))) % partitions;
        Outgoing outgoing = new Stamp(commit, step, entry.copies(), fingerprint).on(partition, entry);
        ProducerRecord<byte[], byte[]> record = outgoing.in(address.topic());
        String excess = excess(record);
        if (excess == null) {
            send(outgoing);
            return;
        }
        oversized.setAside(
                record.key(),
                record.value(),
                excess,
                report -> output.collect(Oversized.REPORTS, new StreamRecord<>(report)));
        // Left as it is, the topic would pass off the key's earlier row as its current one.
        Outgoing gone = new Stamp(commit, step, 0, fingerprint).on(partition, Entry.gone(entry.key()));
        if (excess(gone.in(address.topic())) == null) {
            send(gone);
        }
    }

    private @Nullable String excess(ProducerRecord<byte[], byte[]> record) {
        return limit.excess(record.key(), record.value(), record.headers().toArray());
    }

    @Override
    protected void seal(ViewCommit commit) {
        Marker marker = new Marker(name, shape, partitions, commit, wholeFrom);
        for (int partition = 0; partition < partitions; partition++) {
            send(marker.to(partition));
        }
        markedAt = System.nanoTime();
    }

    /** Without a timestamp, so that Kafka stamps it with the clock, from which compaction counts its age. */
    private void send(Outgoing record) {
        output.collect(new StreamRecord<>(record));
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        if (!finished && System.nanoTime() - markedAt > MARKER_EVERY_NANOS) {
            commit(true);
        }
        super.prepareSnapshotPreBarrier(checkpointId);
    }

    @Override
    public void finish() throws Exception {
        super.finish();
        finished = true;
    }
}

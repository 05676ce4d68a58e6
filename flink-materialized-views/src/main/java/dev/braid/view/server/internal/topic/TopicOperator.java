package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.view.server.internal.feed.Commit;
import dev.braid.view.server.internal.feed.StepOperator;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.Shape;
import java.time.Duration;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Makes a view's records and markers, for an exactly-once Kafka sink that follows it. */
final class TopicOperator extends StepOperator<Outgoing> {
    private static final long serialVersionUID = 1L;

    /** Compaction may in the end remove a marker, as it does any tombstone, so a quiet view writes new ones. */
    private static final long MARKER_EVERY_NANOS = Duration.ofHours(1).toNanos();

    private final Address address;
    private final String fingerprint;
    private int partitions;
    private transient long markedAt;
    private transient boolean finished;

    TopicOperator(String name, Shape shape, Address address, int partitions) {
        super(name, shape);
        this.address = address;
        this.partitions = partitions;
        fingerprint = shape.fingerprint();
    }

    @Override
    public void open() throws Exception {
        super.open();
        markedAt = System.nanoTime();
        try (TopicReader reader = new TopicReader(address)) {
            Marker last = reader.lastMarker();
            if (last != null) {
                if (!last.view().equalsIgnoreCase(name)) {
                    throw new InputException(address + " holds the view " + last.view() + "; give " + name
                            + " a topic of its own, or delete that one");
                }
                partitions = last.partitions();
            }
            if (last == null || !last.commit().equals(lastCommit())) {
                reconcile(reader, last);
            }
        }
    }

    /**
     * The topic is not where the job's state left it: the job is new or has gone back to a savepoint, the topic was
     * replaced, or a transaction timed out. One commit makes the topic equal to the state again.
     */
    private void reconcile(TopicReader reader, @Nullable Marker inTopic) throws Exception {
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
        reader.start(partitions);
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
        restateAll();
        commit(true);
    }

    @Override
    protected void emit(long commit, long step, Entry entry) {
        int partition = Utils.toPositive(Utils.murmur2(entry.key().getBytes(UTF_8))) % partitions;
        send(new Stamp(commit, step, entry.copies(), fingerprint).on(partition, entry));
    }

    @Override
    protected void seal(Commit commit) {
        Marker marker = new Marker(name, shape, partitions, commit);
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

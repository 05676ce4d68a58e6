package dev.braid.view.server.internal.topic;

import dev.braid.connect.InputException;
import dev.braid.engine.operator.Warnings;
import dev.braid.view.server.internal.store.ServedView;
import dev.braid.view.server.internal.store.ViewWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that keeps one view up to date with its topic, and starts over after any fault. */
public final class Follower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final Duration PAUSE = Duration.ofMillis(500);

    private static final Duration QUIET_ROUND = Duration.ofSeconds(1);

    private final ServedView view;
    private final Address address;
    private final Warnings warnings;
    private final Thread thread;
    private volatile boolean closed;

    public Follower(ServedView view, Address address) {
        this.view = view;
        this.address = address;
        warnings = new Warnings("view \"" + view.name() + "\"", System::currentTimeMillis);
        thread = new Thread(this::run, "braid-follow-" + view.name());
        thread.setDaemon(true);
    }

    public void start() {
        view.withdraw("the server is connecting to " + address);
        thread.start();
    }

    private void run() {
        while (!closed) {
            try (TopicAdmin admin = new TopicAdmin(address);
                    CommittedReader reader = new CommittedReader(address)) {
                follow(admin, reader);
            } catch (InterruptException | InterruptedException e) {
                return;
            } catch (Exception e) {
                String why = address + " cannot be followed: " + problem(e);
                view.withdraw(why);
                if (!closed) {
                    LOG.debug("{}", why, e);
                    warnings.waiting(e.getClass().getName(), () -> why);
                }
            }
            try {
                Thread.sleep(PAUSE.toMillis());
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private void follow(TopicAdmin admin, CommittedReader reader) throws Exception {
        TopicAdmin.Guarantees guarantees = admin.guarantees();
        Uuid topicId = admin.describe().topicId();
        Marker start = reader.lastMarker();
        if (start == null) {
            String why = "no job has committed a step to " + address;
            view.withdraw(why);
            warnings.waiting("step", () -> why);
            return;
        }
        Replica replica = new Replica(view, start, topicId.toString(), guarantees, System.currentTimeMillis());
        List<Long> beginnings = reader.start(start.partitions());
        long[] positions = replica.resumeAt();
        String lost = start.lostBefore(beginnings);
        if (positions != null) {
            reader.seek(positions);
        } else if (lost != null) {
            throw new Replica.Outdated("it has lost records (" + lost + "); restart the job that writes it, which"
                    + " then writes the whole view again");
        }
        while (!closed) {
            try {
                long began = System.currentTimeMillis();
                reader.readToEnd(replica::accept);
                if (!admin.describe().topicId().equals(topicId)) {
                    throw new Replica.Outdated("the topic was deleted and made again");
                }
                replica.endRound(began, System.currentTimeMillis(), reader.positions());
                reader.poll(QUIET_ROUND, replica::accept);
            } catch (TimeoutException e) {
                warnings.waiting("broker", () -> "no broker answers for " + address + ", so it stays at its step");
            } catch (OffsetOutOfRangeException e) {
                // The bookmark goes with the rows, or every later try would resume at the same place.
                String why = "records that the server had yet to read were deleted";
                ViewWriter.afresh(view, start.shape(), why);
                throw new Replica.Outdated(why);
            }
        }
    }

    static String problem(Exception fault) {
        if (fault instanceof TimeoutException) {
            return "no broker answers";
        } else if (fault instanceof UnknownTopicOrPartitionException) {
            return "it does not exist";
        }
        Throwable root = fault;
        while (root.getCause() != null && !(root instanceof InputException)) {
            root = root.getCause();
        }
        return Objects.requireNonNullElse(root.getMessage(), root.toString());
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

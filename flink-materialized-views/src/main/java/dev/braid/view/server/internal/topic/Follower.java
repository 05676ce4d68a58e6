package dev.braid.view.server.internal.topic;

import dev.braid.connect.InputException;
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
    private final Thread thread;
    private volatile boolean closed;

    public Follower(ServedView view, Address address) {
        this.view = view;
        this.address = address;
        thread = new Thread(this::run, "braid-follow-" + view.name());
        thread.setDaemon(true);
    }

    public void start() {
        view.withdraw("the server is connecting to " + address);
        thread.start();
    }

    private void run() {
        String lastProblem = "";
        while (!closed) {
            try (TopicAdmin admin = new TopicAdmin(address);
                    TopicReader reader = new TopicReader(address)) {
                follow(admin, reader);
            } catch (InterruptException | InterruptedException e) {
                return;
            } catch (Exception e) {
                String problem = problem(e);
                view.withdraw(address + " cannot be followed: " + problem);
                if (!closed && !problem.equals(lastProblem)) {
                    LOG.warn("{} cannot be followed; trying again", address, e);
                }
                lastProblem = problem;
            }
            try {
                Thread.sleep(PAUSE.toMillis());
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private void follow(TopicAdmin admin, TopicReader reader) throws Exception {
        TopicAdmin.Guarantees guarantees = admin.guarantees();
        Uuid topicId = admin.describe().topicId();
        Marker start = reader.lastMarker();
        if (start == null) {
            view.withdraw("no job has committed a step to " + address);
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
                LOG.warn("No broker answers for {}; {} stays at its step meanwhile", address, view.name());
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

package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares where a reader is with what the broker still has, and stops the job for records that are gone. Compaction
 * and transaction markers leave offsets without records, but move neither end of a partition, and so are no loss.
 *
 * <p>A loss is named for its whole topic, and from what the broker says. So every reader gives it the same name, from
 * whichever checkpoint the job resumes, and a further loss gets another.
 */
final class Losses {
    private static final Logger LOG = LoggerFactory.getLogger(Losses.class);
    private static final int MOST_SHOWN = 8;

    /** A running reader is always a little behind, which a topic that drops tombstones at once must not stop. */
    private static final long LEAST_ABSENCE_MILLIS = 600_000;

    private final TopicInputSpec input;
    private final TopicSurvey survey;
    private final TopicSurvey.Details details;
    private final List<String> findings = new ArrayList<>();
    private final Set<String> names = new LinkedHashSet<>();

    private Losses(TopicInputSpec input, TopicSurvey survey) {
        this.input = input;
        this.survey = survey;
        this.details = Objects.requireNonNull(survey.details());
    }

    /**
     * The splits as they are to be read: past any loss that the user has accepted.
     *
     * @throws JobStoppedException for any other loss
     */
    static List<TimedSplit> admit(TopicInputSpec input, TopicSurvey detailed, Collection<TimedSplit> splits) {
        Losses losses = new Losses(input, detailed);
        List<TimedSplit> admitted = splits.stream()
                .sorted(Comparator.comparing(TimedSplit::getTopic).thenComparing(TimedSplit::getPartition))
                .map(losses::admit)
                .toList();
        losses.stopIfAny();
        return admitted;
    }

    /** For partitions that are being read. The consumer itself notices when retention overtakes it. */
    static void requireNone(TopicInputSpec input, TopicSurvey detailed, Collection<Partition> partitions) {
        Losses losses = new Losses(input, detailed);
        for (Partition partition : partitions) {
            TimedSplit split = partition.toKafkaPartitionSplit();
            if (!losses.isReplaced(split)) {
                losses.missedTombstones(split, LEAST_ABSENCE_MILLIS);
            }
        }
        losses.stopIfAny();
    }

    private TimedSplit admit(TimedSplit split) {
        TopicPartition name = split.getTopicPartition();
        long offset = split.getStartingOffset();
        long start = details.starts().getOrDefault(name, 0L);
        long end = survey.ends().getOrDefault(name, 0L);
        long readThrough = split.history.readThrough();
        if (isReplaced(split)) {
            return split.resumed(start, survey.topicId(name), survey.askedAt());
        }
        if (offset >= 0 && offset < start && offset < split.getStoppingOffset().orElse(Long.MAX_VALUE)) {
            deleted(name, offset, start);
            return split.resumed(start, survey.topicId(name), survey.askedAt());
        }
        if (offset > end && survey.partitions().contains(name)) {
            lost(
                    name.topic() + ":" + name.partition() + ":ends-before-" + offset,
                    place(name) + " ends at offset " + end + ", and the job is at offset " + offset
                            + ": the topic was made anew, or a broker has lost its last records");
            // If it is known to be the same topic, all that it still has was read.
            offset = split.history.topicId().isEmpty() ? start : end;
        }
        if (readThrough == Times.START || missedTombstones(split, 0)) {
            readThrough = survey.askedAt();
        }
        return split.resumed(offset, survey.topicId(name), readThrough);
    }

    private boolean isReplaced(TimedSplit split) {
        TopicPartition name = split.getTopicPartition();
        String known = split.history.topicId();
        if (known.isEmpty() || known.equals(survey.topicId(name))) {
            return false;
        }
        lost(
                name.topic() + ":replaced-by-" + survey.topicId(name),
                place(name) + " was read up to offset " + Math.max(0, split.getStartingOffset())
                        + ", and the topic has since been deleted and made anew, so what followed is gone");
        return true;
    }

    private void deleted(TopicPartition name, long from, long start) {
        long inTopic = details.starts().entrySet().stream()
                .filter(each -> each.getKey().topic().equals(name.topic()))
                .mapToLong(each -> each.getValue())
                .sum();
        lost(
                name.topic() + ":deleted-" + inTopic,
                place(name) + " no longer has offsets " + from + " to " + (start - 1) + ", which the job has not read"
                        + (input.isTable()
                                ? ", so the table would lack rows (a table's topic needs cleanup.policy=compact)"
                                : " (retention.ms and retention.bytes must cover the time that a job is behind)"));
    }

    /** The name has the time of the finding. It covers each absence that had begun by then, and so no later one. */
    private boolean missedTombstones(TimedSplit split, long least) {
        TopicPartition name = split.getTopicPartition();
        Long life = details.tombstoneLife().get(name.topic());
        long offset = split.getStartingOffset();
        long end = survey.ends().getOrDefault(name, 0L);
        long since = split.history.readThrough();
        if (life == null || offset <= 0 || offset >= end || survey.askedAt() - since <= Math.max(life, least)) {
            return false;
        }
        String prefix = name.topic() + ":deletes-before-";
        long before = AcceptedLosses.greatest(input.properties(), prefix);
        lost(
                prefix + (before > since ? before : survey.askedAt()),
                place(name) + " has not been read to its end since " + Times.instant(since) + ", and keeps a"
                        + " tombstone for " + Times.span(life) + " (delete.retention.ms), so deletes among offsets "
                        + offset + " to " + (end - 1) + " may be gone, and their rows would stay in the table");
        return true;
    }

    private void lost(String name, String finding) {
        if (AcceptedLosses.contains(input.properties(), name)) {
            LOG.warn("Kafka input \"{}\" goes on past the accepted loss {}: {}", input.uid(), name, finding);
        } else {
            names.add(name);
            findings.add(finding);
        }
    }

    private void stopIfAny() {
        if (findings.isEmpty()) {
            return;
        }
        String shown = findings.stream().limit(MOST_SHOWN).collect(Collectors.joining("; "));
        String more = findings.size() > MOST_SHOWN ? "; and " + (findings.size() - MOST_SHOWN) + " more" : "";
        String accept = names.stream()
                .map(name -> AcceptedLosses.remedy(input.wording(), name))
                .collect(Collectors.joining(" and "));
        String afresh = input.pace().silence() == Pace.Silence.UNTIMED
                ? "A step that lacks a row never closes, so start afresh from a new snapshot. "
                : input.isTable() ? "For a right table, start afresh from a topic that has every row. " : "";
        throw new JobStoppedException("Kafka has lost records of the input \"" + input.uid() + "\": " + shown + more
                + ". " + afresh + "To go on without them, " + accept);
    }

    static String place(TopicPartition partition) {
        return "topic " + partition.topic() + ", partition " + partition.partition();
    }
}

package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Says what a reader waits for, once that has lasted. It is asked after each look at the broker. */
final class PartitionWaitMonitor {
    static final long PATIENCE_MILLIS = 30_000;

    private static final int MOST_SHOWN = 3;

    /** A wait and what it is at, such as an offset. When that moves, the wait is a new one. */
    private record Subject(String kind, TopicPartition partition, long at) {}

    private final TopicInputSpec input;
    private final BiConsumer<String, String> say;
    private Map<Subject, Long> began = new HashMap<>();
    private final Set<Subject> said = new HashSet<>();

    /** {@code say} takes the kind of wait and the message, and limits how often each kind is logged. */
    PartitionWaitMonitor(TopicInputSpec input, BiConsumer<String, String> say) {
        this.input = input;
        this.say = say;
    }

    static String forBroker(long since, Exception failure) {
        return "has waited for Kafka since " + Times.instant(since) + ", and goes on when it answers: "
                + failure.getMessage();
    }

    /** Needs a survey with details. */
    void check(
            Collection<Partition> partitions,
            Set<TopicPartition> found,
            ToLongFunction<Partition> firstEnd,
            TopicSurvey survey,
            TopicSurvey.Details details) {
        Map<Subject, String> waits = new HashMap<>();
        boolean allIdle = partitions.stream().allMatch(Partition::isIdle);
        for (Partition partition : partitions) {
            TopicPartition name = partition.getTopicPartition();
            long offset = Math.max(0, partition.getCurrentOffset());
            long end = survey.ends().getOrDefault(name, 0L);
            long stable = details.stable().getOrDefault(name, end);
            if (offset >= stable && stable < end) {
                waits.put(new Subject("transaction", name, stable), "at offset " + stable);
            } else if (partition.isLoading()) {
                waits.put(
                        new Subject("loading", name, 0),
                        "at offset " + offset + " of " + firstEnd.applyAsLong(partition));
            } else if (offset >= end && holdsTime()) {
                waits.put(new Subject("silent", name, partition.silentSince()), "at offset " + offset);
            } else if (allIdle && !input.isTable() && partition.newest() != Times.START) {
                waits.put(
                        new Subject("idle", name, partition.silentSince()),
                        "whose newest row is from " + Times.instant(partition.newest()));
            }
        }
        found.forEach(name -> waits.put(new Subject("new", name, 0), "which is new"));
        report(waits, survey.askedAt());
    }

    private boolean holdsTime() {
        return input.pace().silence() == Pace.Silence.WAIT && !input.pace().bounded();
    }

    private void report(Map<Subject, String> waits, long now) {
        Map<Subject, Long> before = began;
        began = waits.keySet().stream().collect(Collectors.toMap(each -> each, each -> before.getOrDefault(each, now)));
        said.retainAll(waits.keySet());
        Map<String, List<Subject>> overdue = waits.keySet().stream()
                .filter(each -> now - began.getOrDefault(each, now) >= PATIENCE_MILLIS && !said.contains(each))
                .collect(Collectors.groupingBy(Subject::kind));
        overdue.forEach((kind, subjects) -> {
            long since = subjects.stream()
                    .mapToLong(each -> began.getOrDefault(each, now))
                    .min()
                    .orElse(now);
            String places = subjects.stream()
                            .map(each -> Losses.place(each.partition) + ", " + waits.get(each))
                            .sorted()
                            .limit(MOST_SHOWN)
                            .collect(Collectors.joining("; "))
                    + (subjects.size() > MOST_SHOWN ? "; and " + (subjects.size() - MOST_SHOWN) + " more" : "");
            say.accept(kind, message(kind, Times.instant(since), places));
            if (kind.equals("idle")) {
                // An idle input may hold nothing up, so this is said once for each silence.
                said.addAll(subjects);
            }
        });
    }

    private String message(String kind, String since, String places) {
        String quietPeriod = input.wording().pick("call quietPeriod(..)", "add --quiet-period SPAN");
        return switch (kind) {
            case "transaction" ->
                "has waited since " + since + " for an open transaction in " + places + ". Nothing after it can be"
                        + " read, and time stands, until its producer ends it or it times out; kafka-transactions.sh"
                        + " finds and aborts one that hangs";
            case "loading" ->
                "has been loading since " + since + ": " + places + ". What reads the table waits until every"
                        + " partition has reached that end; more parallelism loads it sooner";
            case "silent" ->
                "has had no row since " + since + " in " + places + ", which holds time back. Leave out"
                        + " waitForQuietPartitions(), or write to that partition";
            case "idle" ->
                "has had no row since " + since + " in " + places + ". Its times have not been seen to keep up with"
                        + " the clock, so the last results wait for newer rows. If no older rows are to come, "
                        + quietPeriod + "; to end at the last row, "
                        + input.wording().pick("call bounded()", "add --bounded");
            default ->
                "has held time back since " + since + " for " + places + ". Time moves again when that has been read"
                        + " to its end";
        };
    }
}

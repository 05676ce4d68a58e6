package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.KafkaHeaders;

/** The header names that only Braid writes. By them, a view's readers tell its records from anyone else's. */
public final class ReservedHeaders {
    private static final String PREFIX = "braid.";

    private ReservedHeaders() {}

    public static boolean includes(String name) {
        return name.startsWith(PREFIX);
    }

    static void requireNone(KafkaHeaders headers, String topic) {
        KafkaHeaders reserved = headers.named(ReservedHeaders::includes);
        if (!reserved.isEmpty()) {
            String name = JobStoppedException.quote(reserved.toList().get(0).key());
            throw new JobStoppedException("a result for the topic " + topic + " has the header " + name
                    + ", and names that start with \"" + PREFIX + "\" mark the records of Braid's views; give it"
                    + " another name, or leave it out with without(..) in the KafkaOutput's headers(..)");
        }
    }
}

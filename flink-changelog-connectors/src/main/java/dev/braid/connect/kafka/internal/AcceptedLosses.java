package dev.braid.connect.kafka.internal;

import dev.braid.common.Wording;
import java.util.Properties;

/** The losses that a user has accepted by name. They travel in the cluster's properties, which every client gets. */
public final class AcceptedLosses {
    private static final String PREFIX = "braid.accept-loss.";

    private AcceptedLosses() {}

    public static String property(String loss) {
        if (loss.isBlank()) {
            throw new IllegalArgumentException("a loss is accepted by the name that the stopped job gave it");
        }
        return PREFIX + loss.strip();
    }

    public static boolean contains(Properties cluster, String loss) {
        return cluster.containsKey(property(loss));
    }

    /** The greatest number that follows {@code stem} in the name of an accepted loss, or -1. */
    static long greatest(Properties cluster, String stem) {
        String start = property(stem);
        return cluster.stringPropertyNames().stream()
                .filter(name -> name.startsWith(start))
                .map(name -> name.substring(start.length()))
                .filter(number -> number.matches("\\d{1,18}"))
                .mapToLong(Long::parseLong)
                .max()
                .orElse(-1);
    }

    /** How to accept the loss. Its name must need no quotes in a shell, as {@code orders:1:100-249} does not. */
    public static String remedy(Wording wording, String loss) {
        return wording.pick("call acceptLoss(\"" + loss + "\") on the KafkaCluster", "add --accept-loss " + loss);
    }
}

package dev.braid.engine.types;

import java.io.IOException;

/** The rule for stored formats: older ones are read, and a newer one is refused by name. */
public final class Formats {
    private Formats() {}

    public static void requireKnown(String name, int stored, int newestKnown) throws IOException {
        if (stored > newestKnown) {
            throw new IOException("The snapshot holds Braid's " + name + " format " + stored
                    + ", and this version of Braid reads up to " + newestKnown + "; upgrade Braid");
        }
    }
}

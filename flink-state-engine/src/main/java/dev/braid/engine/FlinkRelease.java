package dev.braid.engine;

import org.apache.flink.FlinkVersion;

/**
 * Which Flink is on the class path. Braid is compiled against Flink 2 and also runs on 1.20. The JVM links a call only
 * when it is made, so what 1.20 lacks can be called behind this test, and only what Flink 2 lacks needs reflection.
 */
public final class FlinkRelease {
    public static final boolean IS_1_20 = FlinkVersion.current() == FlinkVersion.v1_20;

    private FlinkRelease() {}
}

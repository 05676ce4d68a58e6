package dev.braid.benchmarks.job;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;

/** Keeps an embedded cluster off the network, since by default Flink listens on every address. */
public final class LoopbackOnly {
    public static final String HOST = "127.0.0.1";

    private LoopbackOnly() {}

    /** A copy of the settings, by which every server of the cluster takes a free port on loopback. */
    public static Configuration with(Configuration settings) {
        return new Configuration(settings)
                .set(JobManagerOptions.BIND_HOST, HOST)
                .set(TaskManagerOptions.BIND_HOST, HOST)
                .set(TaskManagerOptions.HOST, HOST)
                .set(RestOptions.ADDRESS, HOST)
                .set(RestOptions.BIND_ADDRESS, HOST)
                .set(RestOptions.BIND_PORT, "0");
    }
}

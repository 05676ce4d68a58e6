package dev.braid.flinksql;

import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The settings of an embedded cluster that listens on no other address than this machine's own. */
public final class LoopbackSettings {
    private LoopbackSettings() {}

    public static Configuration with(Map<String, String> others) {
        Configuration config = Configuration.fromMap(others);
        config.setString("rest.bind-address", "127.0.0.1");
        config.setString("jobmanager.bind-host", "127.0.0.1");
        config.setString("taskmanager.bind-host", "127.0.0.1");
        return config;
    }
}

package dev.braid.e2e.versions;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.nio.file.Path;
import java.util.List;

/** The jars of a version of Flink, which Maven resolves by flink-classpath/pom.xml. Each list is the caller's own. */
public enum FlinkJars {
    FLINK_1_20("1.20.5", "1.20.3", "3.4.0-1.20"),
    FLINK_2_0("2.0.0", "2.0.0", "4.0.1-2.0"),
    FLINK_2_1("2.1.3", "2.1.1", "5.0.0-2.1"),
    FLINK_2_2("2.2.1", "2.2.1", "5.0.0-2.2"),
    FLINK_2_3("2.3.0", "2.3.0", "5.0.0-2.2");

    public final String version;

    /** Not every patch release has published its formats and its SQL. */
    private final String librariesVersion;

    private final String connectorVersion;

    FlinkJars(String version, String librariesVersion, String connectorVersion) {
        this.version = version;
        this.librariesVersion = librariesVersion;
        this.connectorVersion = connectorVersion;
    }

    /** What a cluster has. */
    public List<String> cluster(Programs programs, Path folder) throws Exception {
        return resolve(programs, folder, "cluster");
    }

    /** The Kafka connector for this version, with its client. */
    public List<String> kafka(Programs programs, Path folder) throws Exception {
        return resolve(programs, folder, "kafka");
    }

    /** Both of those, with what Braid's tests need of Flink, and JUnit's launcher. */
    List<String> forTests(Programs programs, Path folder) throws Exception {
        return resolve(programs, folder, "cluster,kafka,tests");
    }

    private List<String> resolve(Programs programs, Path folder, String profiles) throws Exception {
        return Build.classPathOf(
                "flink-classpath",
                programs,
                folder,
                "-P" + profiles,
                "-Dflink.version=" + version,
                "-Dlibraries.version=" + librariesVersion,
                "-Dconnector.version=" + connectorVersion);
    }
}

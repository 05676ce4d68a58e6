package dev.braid.e2e.versions;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.nio.file.Path;
import java.util.List;

/** The jars that a distribution of Flink has for SQL, which Maven resolves by flink-sql-classpath/pom.xml. */
public enum FlinkSqlJars {
    FLINK_1_20("1.20.3", "1.20.3", "flink-1"),
    FLINK_2_2("2.2.1", "2.2.0", "flink-2"),
    FLINK_2_3("2.3.0", "2.3.0", "flink-2");

    public final String version;
    private final String clientVersion;
    private final String profile;

    FlinkSqlJars(String version, String clientVersion, String profile) {
        this.version = version;
        this.clientVersion = clientVersion;
        this.profile = profile;
    }

    /** A list that the caller may add to. Maven leaves a file in the folder. */
    public List<String> resolve(Programs programs, Path folder, boolean withTestTools) throws Exception {
        return Build.classPathOf(
                "flink-sql-classpath",
                programs,
                folder,
                "-P" + profile + (withTestTools ? ",tests" : ""),
                "-Dflink.version=" + version,
                "-Dclient.version=" + clientVersion);
    }
}

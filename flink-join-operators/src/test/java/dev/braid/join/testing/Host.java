package dev.braid.join.testing;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;

/** What outlives each run of a driver's job: the clock, the working directory and the outputs. */
final class Host implements AutoCloseable {
    final IOManager files = new IOManagerAsync();
    final Map<String, Tap> outlets = new HashMap<>();
    private final Map<String, Tap> sideOutputs = new HashMap<>();
    long processingTime;
    long lastCheckpointId;

    /** Deleted with all that it holds on close. */
    File directory() {
        return files.getSpillingDirectories()[0];
    }

    Tap sideOutput(String id) {
        return sideOutputs.computeIfAbsent(id, unused -> new Tap());
    }

    @Override
    public void close() throws Exception {
        files.close();
    }
}

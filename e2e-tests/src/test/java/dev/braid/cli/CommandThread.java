package dev.braid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.cli.run.Console;
import dev.braid.e2e.Await;
import dev.braid.e2e.Job;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/**
 * Runs the command as {@code flink run} does, on a thread of this process and on the tests' one cluster. Many can run
 * at once where as many Flinks could not. It is in the command's package so that it can give it a console.
 */
public final class CommandThread {
    private final ByteArrayOutputStream said = new ByteArrayOutputStream();
    private final Client client = new Client();
    private final Thread thread;

    public CommandThread(String line) {
        thread = new Thread(() -> client.run(new Console(said, said), line), "braid");
        thread.start();
    }

    public boolean isRunning() {
        return thread.isAlive();
    }

    /** Its standard output and standard error so far. */
    public String said() {
        return said.toString(UTF_8);
    }

    /** Cancels its job, and waits for the command to end. */
    public void cancel() throws Exception {
        Await.until("the command's job", () -> client.job != null || !isRunning());
        Job job = client.job;
        if (job != null) {
            job.close();
        }
        Await.until("the command to end", () -> !isRunning());
    }

    private static final class Client extends StreamExecutionEnvironment {
        private volatile @Nullable Job job;

        /** Objects are reused and failures are final, as in the command's own Flink. */
        Client() {
            super(Configuration.fromMap(Map.of(
                    "execution.attached", "true",
                    "parallelism.default", "1",
                    "pipeline.object-reuse", "true",
                    "restart-strategy.type", "none")));
        }

        /** Flink keeps the environment for each thread, so commands do not get each other's. */
        void run(Console console, String line) {
            initializeContextEnvironment(settings -> this);
            try {
                Braid.run(console, line.split(" "));
            } finally {
                resetContextEnvironment();
            }
        }

        @Override
        public JobClient executeAsync(StreamGraph plan) throws Exception {
            Job started = Job.start(plan);
            job = started;
            return started.client();
        }
    }
}

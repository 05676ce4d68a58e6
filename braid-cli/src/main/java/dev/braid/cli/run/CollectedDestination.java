package dev.braid.cli.run;

import java.util.Collections;
import java.util.Iterator;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The standard output of Flink's client, to which a cluster sends the results back. */
final class CollectedDestination implements Destination {
    private final Console console;
    private Iterator<String> results = Collections.emptyIterator();

    CollectedDestination(Console console) {
        this.console = console;
    }

    @Override
    public void check(Flink flink, Start start) {
        flink.requireAttached("without --out the command");
        if (start != Start.ONE_OFF) {
            throw new Failure(
                    "on a cluster --checkpoints needs --out, since results sent to a client cannot be resumed");
        }
    }

    @Override
    public void attach(DataStream<Result> stream) {
        results = Result.lines(stream).collectAsync();
    }

    @Override
    public void receive() {
        results.forEachRemaining(line -> console.print(line + "\n"));
    }
}

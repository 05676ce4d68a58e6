package dev.braid.view.server;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A server, and a job on the test's thread that feeds it one view named {@code v}. */
final class Fed<T> implements AutoCloseable {
    static final DriverOptions QUICK = DriverOptions.defaults().restoreBetweenInputs(false);

    final ViewServer server;
    final Client client;
    final PipelineDriver job;
    final Inlet<Weighted<T>> input;
    private final Columns<T> columns;

    Fed(ViewServer.Builder settings, DriverOptions options, TypeInformation<T> type, Columns<T> columns)
            throws IOException {
        this.columns = columns;
        server = settings.port(0).start();
        client = new Client(server);
        input = new Inlet<>("changes", Weighted.type(type));
        job = PipelineDriver.start(options, feeding(server));
    }

    static <T extends Record> Fed<T> of(DriverOptions options, Class<T> type, String... key) throws IOException {
        return new Fed<>(
                ViewServer.builder(),
                options,
                TypeInformation.of(type),
                Columns.ofRecord(type).key(key));
    }

    Consumer<Wiring> feeding(ViewServer target) {
        return feeding(target, columns);
    }

    Consumer<Wiring> feeding(ViewServer target, Columns<T> as) {
        return wiring -> target.serve(Served.view("v", ZStream.of(wiring.input(input)), as));
    }

    Fed<T> add(long step, T row) {
        job.send(input, Weighted.of(row, 1), step);
        return this;
    }

    Fed<T> remove(long step, T row) {
        job.send(input, Weighted.of(row, -1), step);
        return this;
    }

    Fed<T> close(long step) {
        job.watermark(input, step);
        return this;
    }

    List<String> rows(String where) {
        return client.ask("SELECT * FROM v " + where).rows();
    }

    @Override
    public void close() {
        job.close();
        server.close();
    }
}

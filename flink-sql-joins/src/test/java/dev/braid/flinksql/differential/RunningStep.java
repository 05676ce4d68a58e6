package dev.braid.flinksql.differential;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.PipelineDriver;
import java.util.List;

/** One engine's operator in the driver, which serializes each row as a shuffle does. */
final class RunningStep implements AutoCloseable {
    static final DriverOptions PLAIN = DriverOptions.defaults().restoreBetweenInputs(false);

    final PipelineDriver driver;
    final PlannedStep step;

    RunningStep(PlannedStep step, DriverOptions options) {
        this.step = step;
        this.driver = PipelineDriver.start(options, step::wire);
    }

    RunningStep send(int input, SqlChange change) {
        driver.sendUntimed(step.inlets.get(input), step.encode(input, change));
        return this;
    }

    RunningStep watermark(int input, long watermark) {
        driver.watermark(step.inlets.get(input), watermark);
        return this;
    }

    RunningStep watermarks(long watermark) {
        step.inlets.forEach(inlet -> driver.watermark(inlet, watermark));
        return this;
    }

    RunningStep idle(int input) {
        driver.idle(step.inlets.get(input));
        return this;
    }

    RunningStep clock(long now) {
        driver.processingTime(now);
        return this;
    }

    RunningStep end() {
        step.inlets.forEach(driver::end);
        return this;
    }

    /** The results since the last call, each with the watermark that came before it. */
    List<Emitted<SqlChange>> takeEmitted() {
        return driver.take(PlannedStep.RESULTS).stream()
                .map(row -> new Emitted<>(step.decode(row.value()), row.timestamp(), row.watermark()))
                .toList();
    }

    List<SqlChange> take() {
        return takeEmitted().stream().map(Emitted::value).toList();
    }

    long outputWatermark() {
        return driver.outputWatermark(PlannedStep.RESULTS);
    }

    boolean isIdle() {
        return driver.isIdle(PlannedStep.RESULTS);
    }

    long metric(String name) {
        return driver.metric(PlannedStep.UID, "braid." + name).stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    @Override
    public void close() {
        driver.close();
    }
}

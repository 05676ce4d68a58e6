package dev.braid.join.testing;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** How far each input has come, so that a restored job can be told again. */
final class InputProgress {
    private enum Silence {
        IDLE,
        FINAL_WATERMARK,
        ENDED
    }

    private final Map<String, Long> watermarks = new LinkedHashMap<>();

    /** In the order in which they fell silent: the last input to do so decides how far time has come. */
    private final Map<String, Silence> silent = new LinkedHashMap<>();

    void active(String inlet) {
        silent.remove(inlet, Silence.IDLE);
    }

    void watermark(String inlet, long watermark) {
        if (watermark == Long.MAX_VALUE) {
            silent.put(inlet, Silence.FINAL_WATERMARK);
        } else {
            watermarks.merge(inlet, watermark, Math::max);
        }
    }

    void idle(String inlet) {
        silent.putIfAbsent(inlet, Silence.IDLE);
    }

    void ended(String inlet) {
        silent.put(inlet, Silence.ENDED);
    }

    boolean hasEnded(String inlet) {
        return silent.get(inlet) == Silence.ENDED;
    }

    /** Flink checkpoints that a source has ended, but neither its watermark nor its idleness. */
    void keepOnlyEnds() {
        watermarks.clear();
        silent.values().removeIf(silence -> silence != Silence.ENDED);
    }

    /** Runs {@code deliver} after each message, so that inputs cannot overtake each other. */
    void repeatTo(Deployment deployment, Runnable deliver) {
        silent.keySet().removeIf(inlet -> !deployment.hasInlet(inlet));
        watermarks.forEach((inlet, watermark) -> deployment.inlet(inlet).emitWatermark(new Watermark(watermark)));
        deliver.run();
        silent.forEach((inlet, silence) -> {
            OutputRouter router = deployment.inlet(inlet);
            if (silence == Silence.IDLE) {
                router.emitWatermarkStatus(WatermarkStatus.IDLE);
            } else {
                router.emitWatermark(Watermark.MAX_WATERMARK);
            }
            if (silence == Silence.ENDED) {
                router.end();
            }
            deliver.run();
        });
    }
}

package dev.braid.connect.file.internal;

import dev.braid.common.Times;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** Sends the merge's watermark by row count. By the clock alone, state would grow with the speed of the disk. */
public final class MergeWatermarks implements WatermarkGenerator<MergedRow> {
    private static final int ROWS_PER_WATERMARK = 256;

    private long watermark = Times.START;
    private int rows;

    public static WatermarkStrategy<MergedRow> strategy() {
        return WatermarkStrategy.<MergedRow>forGenerator(context -> new MergeWatermarks())
                .withTimestampAssigner((merged, none) -> merged.time());
    }

    @Override
    public void onEvent(MergedRow merged, long time, WatermarkOutput output) {
        watermark = Math.max(watermark, merged.watermark());
        if (++rows >= ROWS_PER_WATERMARK || merged.verdict() == MergedRow.Verdict.END) {
            onPeriodicEmit(output);
        }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
        rows = 0;
        if (watermark != Times.START) {
            output.emitWatermark(new Watermark(watermark));
        }
    }
}

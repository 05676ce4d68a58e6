package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.spi.TimeReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Reads files with the columns "id" and "at" without a cluster. */
final class Samples {
    private Samples() {}

    static ReadPlan plan(Path path, Long disorder, boolean divert) {
        TimeReader times = new TimeReader(ZoneOffset.UTC, "");
        return FileSurvey.plan(
                "input", new Request(path.toString(), "at", times, List.of("id"), List.of(), disorder, divert, false));
    }

    static List<MergedRow> read(ReadPlan... plans) {
        List<MergedRow> readings = new ArrayList<>();
        try (Merge merge = new Merge(List.of(plans))) {
            for (MergedRow reading = merge.next(); reading != null; reading = merge.next()) {
                readings.add(reading);
            }
        }
        return readings;
    }

    static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}

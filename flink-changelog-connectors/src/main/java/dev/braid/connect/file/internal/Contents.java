package dev.braid.connect.file.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * What one pass over a file's bytes tells: its encoding, and a checksum by which to know it again.
 *
 * @param markLength the length of its byte-order mark
 */
record Contents(String charset, int markLength, long checksum) implements Serializable {
    /** Stands for bytes that the encoding does not allow. Unicode reserves it for such private use. */
    static final char DAMAGED = '\uffff';

    private static final String UTF_8 = "UTF-8";
    private static final int BUFFER = 64 * 1024;

    /** In bytes, of which no encoding needs more than four for a character. */
    private static final long LONGEST_LINE = 4L * Json.LONGEST_ROW + BUFFER;

    /** How other formats start, with each byte as the character of the same number. */
    private static final Map<String, String> NOT_TEXT = Map.of(
            "PK\3\4", "a zip archive or a spreadsheet",
            "\320\317\21\340", "a spreadsheet",
            "PAR1\25", "a Parquet file",
            "Obj\1", "an Avro file",
            "(\265/\375", "compressed with Zstandard",
            "BZh91AY", "compressed with bzip2",
            "\3757zXZ", "compressed with xz");

    /**
     * Reads the whole file. At the first line that is too long for a row, {@code onLongLine} gets the encoding as far
     * as it is known, and may throw: a few megabytes of gzip can hold a line that takes minutes to pass.
     */
    static Contents scan(Location file, ThrowingConsumer<Contents, IOException> onLongLine) throws IOException {
        CRC32C checksum = new CRC32C();
        try (InputStream in = new CheckedInputStream(file.open(), checksum)) {
            byte[] buffer = new byte[BUFFER];
            int length = in.readNBytes(buffer, 0, BUFFER);
            String start = new String(buffer, 0, Math.min(length, 512), ISO_8859_1);
            NOT_TEXT.forEach((magic, kind) -> {
                if (start.startsWith(magic)) {
                    throw new InputException(file.name() + " is " + kind + "; save it as CSV or JSON, gzipped or not");
                }
            });
            Utf8Tally tally = new Utf8Tally();
            long lineBytes = 0;
            for (; length > 0; length = in.read(buffer)) {
                tally.see(buffer, length);
                if (lineBytes <= LONGEST_LINE) {
                    lineBytes = endsALine(buffer, length) ? 0 : lineBytes + length;
                    if (lineBytes > LONGEST_LINE) {
                        onLongLine.accept(decide(start, tally, 0));
                    }
                }
            }
            return decide(start, tally, checksum.getValue());
        }
    }

    private static boolean endsALine(byte[] bytes, int length) {
        for (int i = 0; i < length; i++) {
            if (bytes[i] == '\n' || bytes[i] == '\r') {
                return true;
            }
        }
        return false;
    }

    private static Contents decide(String start, Utf8Tally tally, long checksum) {
        if (start.startsWith("\357\273\277")) {
            return new Contents(UTF_8, 3, checksum);
        }
        if (start.startsWith("\377\376\0\0") || start.startsWith("\0\0\376\377")) {
            return new Contents(start.charAt(0) == 0 ? "UTF-32BE" : "UTF-32LE", 4, checksum);
        }
        if (start.startsWith("\377\376") || start.startsWith("\376\377")) {
            return new Contents(start.charAt(0) == '\376' ? "UTF-16BE" : "UTF-16LE", 2, checksum);
        }
        int[] zeros = new int[2];
        for (int i = 0; i < start.length(); i++) {
            zeros[i % 2] += start.charAt(i) == 0 ? 1 : 0;
        }
        if (Math.abs(zeros[0] - zeros[1]) > start.length() / 4) {
            return new Contents(zeros[0] > zeros[1] ? "UTF-16BE" : "UTF-16LE", 0, checksum);
        }
        return new Contents(tally.isUtf8() ? UTF_8 : "windows-1252", 0, checksum);
    }

    Reader open(Location file) throws IOException {
        InputStream in = file.open();
        in.skipNBytes(markLength);
        return new InputStreamReader(
                in,
                Charset.forName(charset)
                        .newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(DAMAGED)));
    }

    /** Counts the well-formed and the ill-formed sequences beyond ASCII. */
    private static final class Utf8Tally {
        private long good;
        private long bad;
        private int awaited;

        void see(byte[] bytes, int length) {
            for (int i = 0; i < length; i++) {
                int b = bytes[i] & 0xff;
                if (awaited > 0 && (b & 0xc0) == 0x80) {
                    good += --awaited == 0 ? 1 : 0;
                } else if (awaited > 0 || b >= 0x80) {
                    bad += awaited > 0 ? 1 : 0;
                    awaited = b < 0xc2 || b > 0xf4 ? 0 : b < 0xe0 ? 1 : b < 0xf0 ? 2 : 3;
                    bad += b >= 0x80 && awaited == 0 ? 1 : 0;
                }
            }
        }

        /** Windows-1252 text is seldom well formed by chance. A mixture is UTF-8 whose damaged rows are refused. */
        boolean isUtf8() {
            return good * 100 >= bad + Math.min(awaited, 1);
        }
    }
}

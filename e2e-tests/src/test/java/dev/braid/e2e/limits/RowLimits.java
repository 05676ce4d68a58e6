package dev.braid.e2e.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.table.ChangelogTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The limits on rows and numbers, from files, from the bytes of a topic's record, and from Debezium. */
public final class RowLimits {
    private static final String DIGITS = "a number may have 20000 digits on each side of its point";
    private static final String VALUES = "a row may have 1000000 values";
    private static final String CHARACTERS = "a row may have 16777216 characters";
    private static final List<String> HUGE = List.of("1e99999999", "1e-99999999", "0e99999999");

    private RowLimits() {}

    public record Price(int id, BigDecimal amount) {}

    public record Numbers(List<Long> a) {}

    public static void main(String[] arguments) {
        LimitsTest.runAndExit(() -> {
            numbers();
            values();
            endlessLines();
            columns();
            debezium();
        });
    }

    private static void numbers() throws Exception {
        for (String huge : HUGE) {
            assertThatThrownBy(() -> new JsonNumber(huge).toBigDecimal()).hasMessageContaining(DIGITS);
            for (String json : List.of(huge, '"' + huge + '"')) {
                assertThatThrownBy(() -> record(Price.class, "{\"id\":1,\"amount\":" + json + "}"))
                        .hasMessageContainingAll("amount", DIGITS);
            }
        }
        assertThat(record(Price.class, "{\"id\":1,\"amount\":1e19999}").amount())
                .isEqualTo("1e19999");
        String rows = "id,amount\n1,1e99999999\n2," + "9".repeat(8_000_000) + "\n3,1e-20000\n";
        assertRead(FileInput.of(file("prices.csv", rows), Price.class), 1, DIGITS, DIGITS);

        StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restarting());
        Collected.from(ChangelogTable.fromUpserts(env.fromData("1.5", HUGE.get(0)), text -> text, Types.STRING)
                .keepForever()
                .uid("prices")
                .groupBy(text -> 0)
                .sum(text -> new BigDecimal(text))
                .uid("total")
                .changes());
        assertThatThrownBy(() -> Job.run(env)).hasStackTraceContaining("cannot take 1E+99999999: " + DIGITS);
    }

    private static void values() throws Exception {
        String millions = "{\"a\":[" + "1,".repeat(8_000_000) + "1]}";
        assertThatThrownBy(() -> record(JsonRecord.class, millions)).hasMessageContaining(VALUES);
        assertThatThrownBy(() -> record(Numbers.class, millions)).hasMessageContaining(VALUES);
        assertRead(FileInput.of(file("numbers.jsonl", "{\"a\":1}\n" + millions + "\n{\"a\":2}")), 2, VALUES);
        assertThatThrownBy(() -> assertRead(FileInput.of(file("numbers.json", "[" + millions + "]")), 0))
                .hasStackTraceContaining(VALUES);

        // Objects are the values that take the most heap.
        JsonRecord most = JsonRecord.parse("{\"a\":[" + "{\"b\":1},".repeat(499_998) + "{\"b\":1}]}");
        assertThat((List<?>) most.get("a")).hasSize(499_999);
        assertThatThrownBy(() -> JsonRecord.parse("{\"a\":" + "[".repeat(100_000)))
                .hasMessageContaining("nested more than 200 deep");
    }

    /** Each file ends in damaged data, so one that was read to its end would be refused for that. */
    private static void endlessLines() throws IOException {
        for (String start : List.of("", "id,note\n1,", "{\"a\":1}\n{\"a\":\"")) {
            assertThatThrownBy(() -> plan(gzip(start, "x"))).hasMessageContainingAll("endless.gz, line", CHARACTERS);
        }
        assertThatThrownBy(() -> plan(gzip("[{\"a\":\"", "x"))).hasMessageContaining("is too big");
        assertThatThrownBy(() -> plan(gzip("[{\"a\":1},{\"a\":[", "{},"))).hasMessageContaining(VALUES);
    }

    private static void columns() throws Exception {
        String same = "a,".repeat(16_383) + "a\n" + "1,".repeat(16_383) + "2\n";
        assertThat(assertRead(FileInput.of(file("same.csv", same)), 1).get(0).get("a_16384"))
                .isEqualTo("2");
        assertThatThrownBy(() -> plan(file("wide.csv", "a,".repeat(4_000_000) + "a\n1\n")))
                .hasMessageContaining("line 1: a row may have 16384 cells");
        assertRead(FileInput.of(file("ragged.csv", "a,b\n1,2\n" + ",1".repeat(4_000_000))), 1, "16384 cells");
        String stray = "\"3,4" + "\n".repeat(9_000_000) + "5,6\n";
        assertRead(FileInput.of(file("stray.csv", "a,b\n" + "1,2\n".repeat(200) + stray)), 201, "quote");
    }

    private static void debezium() throws IOException {
        byte[] unscaled = new byte[6_000_000];
        unscaled[0] = 1;
        String scaled = "{\"scale\":2,\"value\":\"" + Base64.getEncoder().encodeToString(unscaled) + "\"}";
        for (String amount : List.of(HUGE.get(0), '"' + "9".repeat(8_000_000) + '"', scaled)) {
            String dump = file("dump.jsonl", """
                    {"topic":"prices","key":{"id":1},"value":{"after":{"id":1,"amount":%s},"source":{},"op":"c"}}
                    """.formatted(amount));
            StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restarting());
            Collected.from(DebeziumTable.of("prices", Integer.class, Price.class)
                    .readDump(env, "prices-in", dump)
                    .table()
                    .keepForever()
                    .uid("prices")
                    .changes());
            assertThatThrownBy(() -> Job.run(env)).hasStackTraceContaining(DIGITS);
        }
    }

    private static <T> T record(Class<T> type, String json) {
        return JsonFormat.of(type).deserialize(json.getBytes(UTF_8));
    }

    private static <T> List<T> assertRead(FileInput<T> input, int count, String... reasons) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        FileRows files = FileRows.read(env, "files", input.divertUnreadable());
        Collected<T> rows = Collected.from(files.rows(input));
        Collected<String> rejected =
                Collected.from(files.rejected().map(report -> report.text("reason"), Types.STRING));
        Job.run(env);
        assertThat(rows.rows()).hasSize(count);
        assertThat(rejected.rows())
                .zipSatisfy(
                        List.of(reasons), (reason, wanted) -> assertThat(reason).contains(wanted));
        return rows.rows();
    }

    private static void plan(String path) {
        FileRows.read(LocalFlink.environment(1), "files", FileInput.of(path));
    }

    private static String file(String name, String text) throws IOException {
        return Files.writeString(Path.of(name), text).toString();
    }

    /** About 10 GB of the filler. A gzip file may be any number of members, one after another. */
    private static String gzip(String start, String filler) throws IOException {
        byte[] member = member(filler.repeat(10_000_000 / filler.length()));
        try (OutputStream out = Files.newOutputStream(Path.of("endless.gz"))) {
            out.write(member(start));
            for (int i = 0; i < 1_000; i++) {
                out.write(member);
            }
            out.write(member, 0, member.length / 2);
        }
        return "endless.gz";
    }

    private static byte[] member(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}

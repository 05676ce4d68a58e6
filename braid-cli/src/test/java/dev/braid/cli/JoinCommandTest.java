package dev.braid.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.run.Console;
import dev.braid.connect.JsonRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinCommandTest {
    private static final String FILES = " --left @l --right @r --left-time at --right-time at ";
    private static final String JOIN = "join interval --between=0,1m" + FILES;

    @TempDir
    Path folder;

    @BeforeEach
    void writeOneRowEach() throws IOException {
        write("l", "id,at\n1,2024-01-01T10:00:00Z\n");
        write("r", "id,at\n1,2024-01-01T10:00:30Z\n");
    }

    @Test
    void keysCompareAsTextAndAnEmptyOneMatchesNothing() throws IOException {
        write("l", """
                id,shop,at
                42,a,2024-01-01 11:00
                042,a,2024-01-01 11:00
                ,a,2024-01-01 11:00
                4,2a,2024-01-01 11:00
                """);
        write("r", """
                {"order":{"id":42},"shop":"a","at":1704103230}
                {"order":{"id":""},"shop":"a","at":1704103230}
                """);
        Outcome outcome = run(JOIN + "--on id=order.id,shop --type full --time-zone Europe/Paris");
        assertThat(outcome.succeeded().out().replace('"', '\'').lines())
                .containsExactlyInAnyOrder(
                        "{'time':'2024-01-01T10:00:30Z','left':{'id':'42','shop':'a','at':'2024-01-01 11:00'},"
                                + "'right':{'order':{'id':42},'shop':'a','at':1704103230}}",
                        "{'time':'2024-01-01T10:00:00Z','left':{'id':'042','shop':'a','at':'2024-01-01 11:00'},"
                                + "'right':null}",
                        "{'time':'2024-01-01T10:00:00Z','left':{'id':'','shop':'a','at':'2024-01-01 11:00'},"
                                + "'right':null}",
                        "{'time':'2024-01-01T10:00:00Z','left':{'id':'4','shop':'2a','at':'2024-01-01 11:00'},"
                                + "'right':null}",
                        "{'time':'2024-01-01T10:00:30Z','left':null,"
                                + "'right':{'order':{'id':''},'shop':'a','at':1704103230}}");
        assertThat(outcome.err()).contains("left:    4 read", "right:   2 read", "1 matched, 4 unmatched");
    }

    @Test
    void everyRowEndsInTheResultsOrTheLateOrTheRejects() throws IOException {
        write("l", "id,at\n1,2024-01-01T10:00:10Z\n2,2024-01-01T10:00:05Z\n3,2024-01-01T10:00:04Z\n4,soon\n");
        write("r", "");
        Outcome outcome = run(JOIN + "--on id --type left --disorder 5s --late @late --rejects @rejects --out @out");

        assertThat(outcome.results()).isEmpty();
        assertThat(Outcome.committed(folder.resolve("out")))
                .extracting(row -> row.text("left.id"))
                .containsExactlyInAnyOrder("1", "2");
        assertThat(onlyLine("late").text("row.id")).isEqualTo("3");
        assertThat(onlyLine("late").text("reason")).contains("6s behind");
        assertThat(onlyLine("rejects").text("row.at")).isEqualTo("soon");
        assertThat(outcome.err()).contains("4 read, 1 late, 1 rejected");

        run(JOIN + "--on id --rejects @rejects --out @out").refused(1, "already holds results");
    }

    @Test
    void droppedLateRowsAndALackOfMatchesAreWarnedOf() throws IOException {
        write("l", "id,at\n01,2024-01-01T10:00:00Z\n1,2024-01-01T09:59:59Z\n");
        Outcome outcome = run(JOIN + "--on id --disorder 0 --drop-late");
        assertThat(outcome.results()).isEmpty();
        assertThat(outcome.err()).contains("warning: 1 row was late", "--late FILE", "warning: nothing matched");
    }

    @ParameterizedTest
    @CsvSource({"--on id", "--on id --disorder 1s"})
    void anUnreadableRowStopsTheJobNamingFileLineAndValue(String flags) throws IOException {
        write("l", "id,at\n7,2024-01-01T10:00:00Z\n2,\033[2Jsoon\n");
        run(JOIN + flags).refused(1, folder.resolve("l") + ", line 3", "\"\\u001b[2Jsoon\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | interval --on id                                        | --between
            2 | interval --on id --between=1m,0                         | swap them
            2 | interval --on id --between=5,10                         | use a whole number and ms, s
            2 | interval --on id --between=0,99999999999999999d         | too long
            2 | window --on id --size 0s                                | not positive
            2 | window --on id= --size 1h                               | id=order_id
            2 | window --on id --size 1h --type outer                   | inner, left, right, full, semi, anti
            2 | window --on id --size 1h --disorder=-1s                 | is negative
            2 | window --on id --size 1h --time-zone Paris              | Europe/Paris
            2 | window --on id --size 1h --time-format dayfirst         | day-first
            2 | window --on id --size 1h --parallelism 0                | from 1 to 128
            2 | window --on id --size 1h --checkpoint-every 1s          | needs --checkpoints
            2 | window --on id --size 1h --disordr 1s                   | --disorder
            2 | window --on id --size 1h --rejects @r                   | the input of --right
            2 | window --on id --size 1h --out @x --checkpoints @x      | different paths
            2 | unbounded --on id --left-ttl 1h                         | --right-ttl
            2 | unbounded --on id --type left                           | braid join interval --type left
            1 | window --on key --size 1h                               | no column "key"; its columns are "id", "at"
            1 | window --on id --size 1h --checkpoints @.               | holds other files
            """)
    void aMistakeGetsOneSentence(int status, String flags, String phrase) {
        run("join " + flags + FILES).refused(status, phrase);
    }

    @Test
    void helpGoesToStandardOutput() {
        assertThat(run("join interval --help").succeeded().out()).contains("--between", "--checkpoints", "Example");
        run("join").refused(2, "interval, window, unbounded");
    }

    @ParameterizedTest
    @CsvSource({"Broken pipe, 0, ''", "No space left on device, 1, 'braid: cannot write to standard output: No space'"})
    void aClosedPipeIsAnEndAndAFullDiskIsAFailure(String fault, int status, String message) {
        OutputStream failing = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException(fault);
            }
        };
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        assertThat(Braid.run(new Console(failing, err), Outcome.words(folder, JOIN + "--on id")))
                .isEqualTo(status);
        assertThat(err.toString(UTF_8)).startsWith(message).hasLineCount(status);
    }

    private Outcome run(String line) {
        return Outcome.of(folder, line);
    }

    private JsonRecord onlyLine(String file) throws IOException {
        return JsonRecord.parse(Files.readString(folder.resolve(file)));
    }

    private void write(String file, String contents) throws IOException {
        Files.writeString(folder.resolve(file), contents);
    }
}

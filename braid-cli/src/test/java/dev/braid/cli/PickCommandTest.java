package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PickCommandTest {
    private static final String FILES = " --left @l --right @r --left-time at --right-time at --on id ";

    @TempDir
    Path folder;

    @BeforeEach
    void writeInputs() throws IOException {
        Files.writeString(folder.resolve("l"), """
                id,at
                1,2024-01-01T10:00:00Z
                2,2024-01-01T10:00:00Z
                3,2024-01-01T10:00:00Z
                ,2024-01-01T10:00:00Z
                """);
        Files.writeString(folder.resolve("r"), """
                id,n,at
                1,last,2024-01-01T10:00:50Z
                1,after,2024-01-01T10:00:10Z
                1,tied,2024-01-01T09:59:50Z
                1,before,2024-01-01T09:59:50Z
                1,first,2024-01-01T09:59:10Z
                2,late,2024-01-01T10:01:30Z
                3,far,2024-01-01T11:00:00Z
                """);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"first, first", "last, last", "nearest, before"})
    void picksOnePartner(String pick, String partner) {
        assertThat(run("interval --between=-1m,1m --pick " + pick).results())
                .extracting(row -> row.text("right.n"))
                .containsExactly(partner);
    }

    @Test
    void explainsTheRowsThatPickNothing() {
        Outcome outcome = run("interval --between=-1m,1m --pick nearest --type left --explain");

        String at = "{'time':'2024-01-01T10:00:00Z','left':{'id':'%s','at':'2024-01-01T10:00:00Z'},'right':%s}";
        assertThat(outcome.succeeded().out().replace('"', '\'').lines())
                .containsExactlyInAnyOrder(
                        at.formatted("1", "{'id':'1','n':'before','at':'2024-01-01T09:59:50Z'}"),
                        at.formatted(
                                "2",
                                "null,'why':{'reason':'no_partner','nearest':{'time':'2024-01-01T10:01:30Z',"
                                        + "'outside_ms':30000,"
                                        + "'row':{'id':'2','n':'late','at':'2024-01-01T10:01:30Z'}}}"),
                        at.formatted("3", "null,'why':{'reason':'no_partner','nearest':null}"),
                        at.formatted("", "null,'why':{'reason':'null_key','nearest':null}"));
        assertThat(outcome.err())
                .contains("1 matched, 3 unmatched (1 with no key, 2 with no partner)")
                .contains("near misses: 0 with a partner too early, 1 with one too late");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"full, 10, 8", "right, 7, 5", "anti, 3, 3"})
    void explainingAWindowJoinOnlyAddsAField(String type, int lines, int unmatched) {
        String join = "window --size 1m --type " + type;
        String explained =
                run(join + " --explain --explain-within 2h").succeeded().out();

        assertThat(explained.lines().map(line -> line.replaceAll(",\"why\":.*", "}")))
                .hasSize(lines)
                .containsExactlyInAnyOrderElementsOf(
                        run(join).succeeded().out().lines().toList());
        assertThat(explained.lines().filter(line -> line.contains("\"why\""))).hasSize(unmatched);
        assertThat(explained).contains(type.equals("right") ? "\"outside_ms\":-3600000" : "\"outside_ms\":3540001");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            interval --between=0,1m --pick best                      | first, last or nearest
            interval --between=0,1m --pick first --type full         | inner or left
            interval --between=0,1m --explain                        | use --type left
            window --size 1m --type semi --explain                   | use --type left
            window --size 1m --type left --explain-within 1h         | without --explain
            window --size 1m --type left --explain --explain-within 0 | is not positive
            """)
    void flagsWithoutAMeaningAreRefused(String flags, String remedy) {
        run(flags).refused(2, remedy);
    }

    private Outcome run(String flags) {
        return Outcome.of(folder, "join " + flags + FILES);
    }
}

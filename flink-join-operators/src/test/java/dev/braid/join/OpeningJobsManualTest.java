package dev.braid.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.manual.CardHoldersJob;
import dev.braid.join.manual.PaymentDetailsJob;
import dev.braid.join.manual.PricedOrdersJob;
import dev.braid.join.manual.ReceiptsJob;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.function.ThrowingConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs the whole jobs with which the pages on joins open, and compares what they print with what each page shows. */
@Tag("long")
@Timeout(300)
@Isolated("It replaces System.out")
class OpeningJobsManualTest {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = JoinClusterTest.onLoopback();

    @Test
    void joins() throws Exception {
        assertPrintsWhatIsShown("joins.md", ReceiptsJob::main);
    }

    @Test
    void enrichment() throws Exception {
        assertPrintsWhatIsShown("enrichment.md", PricedOrdersJob::main);
    }

    @Test
    void findingRows() throws Exception {
        assertPrintsWhatIsShown("finding-rows.md", CardHoldersJob::main);
    }

    @Test
    void multiEnrichment() throws Exception {
        assertPrintsWhatIsShown("multi-enrichment.md", PaymentDetailsJob::main);
    }

    private static void assertPrintsWhatIsShown(String page, ThrowingConsumer<String[], Exception> main)
            throws Exception {
        List<String> shown = Files.readAllLines(Path.of("../docs", page)).stream()
                .dropWhile(line -> !line.equals("```text"))
                .skip(1)
                .takeWhile(line -> !line.equals("```"))
                .toList();
        var printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            main.accept(new String[0]);
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines()).isNotEmpty().containsExactlyInAnyOrderElementsOf(shown);
    }
}

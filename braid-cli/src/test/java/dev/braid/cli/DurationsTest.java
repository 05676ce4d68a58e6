package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.cli.run.Spans;
import dev.braid.common.Times;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.TypeConversionException;

class DurationsTest {
    private static final List<String> PIECES = List.of(
            "0",
            "7",
            "90",
            "9223372036854775807",
            "106751991168",
            "ms",
            "s",
            "m",
            "h",
            "d",
            "w",
            "-",
            "+",
            " ",
            ".",
            "٣",
            "\0",
            " event-time",
            "forever");

    @Test
    void aSpelledDurationReadsBack() {
        Random random = new Random(4);
        for (int round = 0; round < 5_000; round++) {
            long millis = random.nextLong() >> random.nextInt(1, 64);
            assertThat(Spans.parse(Times.span(millis))).isEqualTo(Duration.ofMillis(millis));
        }
    }

    @Test
    void anyTextIsADurationOrIsRefusedByName() {
        Random random = new Random(9);
        for (int round = 0; round < 20_000; round++) {
            String text = random.ints(random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining());
            Throwable ofFlag = catchThrowable(() -> assertThat(Spans.parse(text).toMillis() <= 0 || !text.contains("-"))
                    .isTrue());
            Throwable ofSetting = catchThrowable(() -> Retention.parse(text));

            assertThat(ofFlag == null
                            || (ofFlag instanceof TypeConversionException
                                    && ofFlag.getMessage().contains(text)))
                    .as("%s gave %s", text, ofFlag)
                    .isTrue();
            assertThat(ofSetting == null || ofSetting.getClass() == IllegalArgumentException.class)
                    .as("%s gave %s", text, ofSetting)
                    .isTrue();
        }
    }
}

package dev.braid.e2e.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.JsonFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The opening example of docs/types.md, and the example of {@link JsonRecord}. */
public class TypesManualTest {
    public record Payment(long id, BigDecimal amount, boolean settled, Instant paidAt) {}

    @Test
    void readsTwoSpellingsAlikeAndRefusesAThird() throws IOException {
        ManualPage page = new ManualPage("types.md");
        List<String> input = page.firstBlock("json").lines().toList();
        List<String> shown = page.firstBlock("text").lines().toList();

        assertThat(read(input.get(0))).hasToString(shown.get(0));
        assertThat(read(input.get(1))).hasToString(shown.get(1));
        assertThatThrownBy(() -> read(input.get(2)))
                .isInstanceOf(InputException.class)
                .hasMessageEndingWith(shown.get(2).replace("… ", ""));
    }

    @Test
    void aPathReachesIntoAJsonRecord() {
        JsonRecord order = JsonRecord.parse("{\"id\": 7, \"customer\": {\"name\": \"Ann\"}}");
        String name = order.text("customer.name");

        assertThat(name).isEqualTo("Ann");
    }

    private static Payment read(String json) {
        JsonFormat<Payment> format = JsonFormat.of(Payment.class);
        Payment payment = format.deserialize(json.getBytes(UTF_8));
        return payment;
    }
}

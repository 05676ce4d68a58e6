package dev.braid.cli.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonRecord;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A tombstone names the key that its row has. */
class RecordKeysTest {
    private final RecordKeys keys = new RecordKeys(new TextKey(List.of("id"), KeyComparison.VALUES));

    @Test
    void aRecordKeyWithoutQuotesIsOfTheKindThatTheRowsKeysAre() {
        assertThat(keys.of(JsonRecord.parse("{\"id\":42.0}"), null)).isEqualTo("42");
        assertThat(keys.of("42.0".getBytes(UTF_8))).isEqualTo("42");
        assertThat(keys.of(JsonRecord.parse("{\"id\":\"1.10\"}"), null)).isEqualTo("1.10");
        assertThat(keys.of("1.10".getBytes(UTF_8))).isEqualTo("1.10");
    }

    @Test
    void beforeAnyRowOnlyAKeyWithOneReadingIsTaken() {
        assertThat(keys.of("{\"id\":42.0}".getBytes(UTF_8))).isEqualTo("42");
        assertThat(keys.of("\"42.0\"".getBytes(UTF_8))).isEqualTo("42.0");
        assertThat(keys.of("420".getBytes(UTF_8))).isEqualTo("420");
        assertThatThrownBy(() -> keys.of("42.0".getBytes(UTF_8))).hasMessageContaining("may be a number or text");
    }
}

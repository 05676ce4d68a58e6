package dev.braid.view.server.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnTest {

    @Test
    void spellingsOfOneTypeAreOneColumn() {
        assertThat(ServedColumn.of("n", " decimal (10,2 )")).isEqualTo(ServedColumn.of("n", "DECIMAL(10, 2)"));
        assertThat(ServedColumn.of("s", "text").domain()).isEqualTo(Domain.TEXT);
        assertThat(ServedColumn.of("s", "text").wireType()).isEqualTo("STRING");
    }

    @Test
    void aMisspeltTypeIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ServedColumn.of("n", "BIGNIT"))
                .withMessageContaining("no type BIGNIT");
    }

    @Test
    void textSortsAsItDoesInAView() {
        assertThat(List.of("", "\0", "a", "a\0", "ab", "é", "ÿ", "😀", "～"))
                .isSorted()
                .isSortedAccordingTo(Comparator.comparing(Domain.TEXT::ordered, Arrays::compareUnsigned));
    }
}

package dev.braid.engine.state;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LayoutTest {
    private static final Layout SECOND = new Layout("interval join", 2, "left");

    @Test
    void anOlderFormatIsReadAndANewerOneRefusedByName() {
        SECOND.requireCanRestore(new Layout("interval join", 1, "left"));

        assertThatThrownBy(() -> SECOND.requireCanRestore(new Layout("interval join", 3, "left")))
                .hasMessageContainingAll("interval join format 3", "reads up to 2");
    }
}

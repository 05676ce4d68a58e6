package dev.braid.engine.state;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StateSignatureTest {
    private static final StateSignature SECOND = new StateSignature("interval join", 2, "left");

    @Test
    void anOlderFormatIsReadAndANewerOneRefusedByName() {
        SECOND.requireCanRestore(new StateSignature("interval join", 1, "left"));

        assertThatThrownBy(() -> SECOND.requireCanRestore(new StateSignature("interval join", 3, "left")))
                .hasMessageContainingAll("interval join format 3", "reads up to 2");
    }
}

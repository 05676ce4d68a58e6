package dev.braid.view.server.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    @Test
    void smallAnswersPastTheirConnectionsRoomCountAsLargeOnes() {
        Semaphore room = new Semaphore(1000);
        try (Allowance everything = new Allowance(null);
                Allowance first = new Allowance(room);
                Allowance second = new Allowance(room);
                Allowance alone = new Allowance(null)) {
            everything.send(Integer.MAX_VALUE);

            first.send(600);
            alone.send(600);
            assertThatThrownBy(() -> second.send(600)).hasMessageContaining("ask again shortly");
            assertThatThrownBy(() -> second.receive(300)).hasMessageContaining("ask again shortly");
            everything.close();
            second.send(600);
        }
        assertThat(room.availablePermits()).isEqualTo(1000);
    }
}

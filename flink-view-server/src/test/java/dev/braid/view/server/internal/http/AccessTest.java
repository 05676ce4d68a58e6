package dev.braid.view.server.internal.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rule alone: nothing here opens a socket. */
class AccessTest {
    @Test
    void anAddressBeyondLoopbackNeedsAToken() throws Exception {
        InetAddress every = InetAddress.getByAddress(new byte[4]);
        assertThatThrownBy(() -> new Access(every, null)).hasMessageContaining("so it needs a token");
        assertThatThrownBy(() -> new Access(every, "short")).hasMessageContaining("at least 16");
        assertThatThrownBy(() -> new Access(every, "0123456789abcdef").check("localhost", null, null))
                .hasMessageContaining("needs its token");
    }

    @Test
    void withoutATokenOnlyLocalNamesAreAnswered() {
        Access access = new Access(InetAddress.getLoopbackAddress(), null);
        for (String local : List.of("localhost", "127.0.0.1", "[::1]", "[0:0:0:0:0:0:0:1]")) {
            access.check(local, null, null);
        }
        assertThatThrownBy(() -> access.check("127.0.0.1.invalid", null, null))
                .hasMessageContaining("only requests to localhost");
    }
}

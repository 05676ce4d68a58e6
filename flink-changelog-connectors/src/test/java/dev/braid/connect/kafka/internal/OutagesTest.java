package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutagesTest {
    /** Gives its status as Confluent's client does. */
    static final class RestClientException extends Exception {
        private static final long serialVersionUID = 1L;

        private final int status;

        RestClientException(int status) {
            this.status = status;
        }

        public int getStatus() {
            return status;
        }
    }

    @ParameterizedTest
    @CsvSource({"503, true", "500, true", "429, true", "401, true", "404, false", "422, false"})
    void aRegistrysStatusSaysWhoseFaultItIs(int status, boolean outage) {
        assertThat(isOutage(new IOException("Could not find schema", new RestClientException(status)), "row"))
                .isEqualTo(outage);
        assertThat(isOutage(new IOException("Server returned HTTP response code: " + status + " for URL"), "row"))
                .isEqualTo(outage);
    }

    @Test
    void aRecordCannotPassItselfOffAsAnOutage() {
        assertThat(isOutage(new IOException("cannot parse HTTP 503"), "HTTP 503"))
                .isFalse();
        assertThat(isOutage(new IOException("unexpected end at column 503"), "row"))
                .isFalse();
        assertThat(isOutage(new IllegalStateException(new ConnectException()), "row"))
                .isTrue();
    }

    private static boolean isOutage(Exception failure, String value) {
        return Outages.find(failure, new ConsumerRecord<>("t", 0, 0, null, value.getBytes(UTF_8)))
                .isPresent();
    }
}

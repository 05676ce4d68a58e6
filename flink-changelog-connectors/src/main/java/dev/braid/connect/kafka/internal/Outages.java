package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braid.connect.InputException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.reflect.Method;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;

/** Tells the failures of a schema registry or the like, which say nothing about a record, from those of the record. */
final class Outages {
    private static final List<Class<? extends Exception>> KINDS = List.of(
            SocketException.class,
            UnknownHostException.class,
            InterruptedIOException.class,
            ClosedChannelException.class,
            HttpTimeoutException.class,
            TimeoutException.class,
            SSLException.class,
            RetriableException.class,
            AuthenticationException.class,
            AuthorizationException.class);

    /** Braid depends on no registry's client, so their exceptions are known by how they give the HTTP status. */
    private static final Set<String> STATUS_METHODS =
            Set.of("getStatus", "getStatusCode", "statusCode", "getResponseStatusCode");

    /** The JDK's own client gives it only in its message, as hand-written ones tend to. */
    private static final Pattern STATUS_TEXT = Pattern.compile(
            "(?i)\\b(?:HTTP(?:/[\\d.]+)?|status(?: code)?|(?:response|error) code|answered|responded(?: with)?)"
                    + "[ :=]{1,3}(\\d{3})(?:\\d\\d)?\\b");

    private Outages() {}

    /** The cause that shows an outage, if there is one. */
    static Optional<Throwable> find(Exception failure, ConsumerRecord<byte[], byte[]> record) {
        return ExceptionUtils.findThrowable(
                failure,
                cause -> KINDS.stream().anyMatch(kind -> kind.isInstance(cause))
                        || hasStatus(cause)
                        || (!(failure instanceof InputException) && namesStatus(cause, record)));
    }

    /** Not 404 or another 4xx, which is a registry's answer about this record's schema. */
    private static boolean isOutage(int status) {
        return (status >= 500 && status < 600)
                || Set.of(401, 403, 407, 408, 429).contains(status);
    }

    private static boolean hasStatus(Throwable cause) {
        for (Method method : cause.getClass().getMethods()) {
            if (STATUS_METHODS.contains(method.getName())
                    && method.getParameterCount() == 0
                    && method.trySetAccessible()) {
                try {
                    return method.invoke(cause) instanceof Integer status && isOutage(status);
                } catch (ReflectiveOperationException e) {
                    return false;
                }
            }
        }
        return false;
    }

    /** A parser's message may quote the record, and a record must not be able to hold the job up. */
    private static boolean namesStatus(Throwable cause, ConsumerRecord<byte[], byte[]> record) {
        if (!(cause instanceof IOException) || cause.getMessage() == null) {
            return false;
        }
        Matcher status = STATUS_TEXT.matcher(cause.getMessage());
        return status.find()
                && isOutage(Integer.parseInt(status.group(1)))
                && Stream.of(record.key(), record.value())
                        .noneMatch(bytes -> bytes != null && new String(bytes, ISO_8859_1).contains(status.group()));
    }
}

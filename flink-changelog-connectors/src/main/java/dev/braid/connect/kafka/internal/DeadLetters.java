package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.connect.InputException;
import dev.braid.connect.kafka.DeadLetter;
import dev.braid.connect.spi.Names;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Why a record is set aside, and the stop for one that nobody has claimed. */
final class DeadLetters {
    private static final int BYTES_SHOWN = 64;

    private DeadLetters() {}

    static DeadLetter of(ConsumerRecord<byte[], byte[]> record, String reason) {
        return new DeadLetter(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                reason);
    }

    /** Formats tend to wrap the telling exception in one that says only "failed to deserialize". */
    static String reason(Exception failure) {
        if (failure instanceof InputException) {
            return String.valueOf(failure.getMessage());
        }
        Throwable cause = failure.getCause();
        boolean addsNothing = cause == null || failure.toString().contains(cause.toString());
        return addsNothing ? failure.toString() : failure + ", caused by " + cause;
    }

    static String aheadOfClock(long time, TopicInputSpec input) {
        return "its time, " + Times.instant(time) + ", is more than "
                + Times.span(input.pace().maxAhead()) + " ahead of the clock (if such times are meant, "
                + input.wording().pick("call maxAhead(..)", "add --max-ahead SPAN") + ")"
                + (input.isTable() ? "; once reported, it is applied to the table as the latest change" : "");
    }

    /** The remedy for an input that emits no dead letters or, if {@code diverted}, whose dead letters nobody reads. */
    static String remedy(Wording wording, boolean diverted) {
        String calls = (diverted ? "give rejected() a sink" : "call divertUnreadable() and give rejected() a sink")
                + ", or call dropUnreadable(); then restore the last checkpoint";
        return "To go on past such records, " + wording.pick(calls, "run it again with --rejects FILE");
    }

    static InputException stop(DeadLetter letter, String remedy, @Nullable Exception cause) {
        String message = "cannot read the record at topic " + letter.topic() + ", partition " + letter.partition()
                + ", offset " + letter.offset() + " (key " + shown(letter.key()) + ", value " + shown(letter.value())
                + "): " + letter.reason() + ". " + remedy;
        return cause == null ? new InputException(message) : new InputException(message, cause);
    }

    private static String shown(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null";
        }
        String text = new String(bytes, UTF_8);
        if (Arrays.equals(text.getBytes(UTF_8), bytes) && text.chars().noneMatch(Character::isISOControl)) {
            return Names.quoted(text);
        }
        return "0x" + HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, BYTES_SHOWN))
                + (bytes.length > BYTES_SHOWN ? "..." : "");
    }
}

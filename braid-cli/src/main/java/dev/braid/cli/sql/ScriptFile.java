package dev.braid.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.cli.run.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Pattern;

/** A script's file and its text. */
record ScriptFile(Path path, String text) {
    private static final long LONGEST_SCRIPT = 16 << 20;

    /** The one statement that a stopped run of finite input may gain. */
    private static final Pattern REMEDY =
            Pattern.compile("(?i)SET\\s*'compute\\.errors'\\s*=\\s*'null'\\s*;[ \\t]*\\R?");

    /** Reads UTF-8, or UTF-16 if the file starts with its byte-order mark. */
    static ScriptFile read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes((int) LONGEST_SCRIPT + 1);
            if (bytes.length > LONGEST_SCRIPT) {
                throw new Failure(file + " is over 16 MiB, which is too long for a script");
            }
            boolean utf16 = bytes.length > 1 && (bytes[0] & bytes[1] & 0xFE) == 0xFE;
            String text = (utf16 ? StandardCharsets.UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return new ScriptFile(file, text.startsWith("\uFEFF") ? text.substring(1) : text);
        } catch (NoSuchFileException e) {
            throw new Failure("the script " + file + " does not exist", e);
        } catch (CharacterCodingException e) {
            throw new Failure(file + " is not text in UTF-8; save it so", e);
        }
    }

    /** Tells this script from others when a run of finite input resumes. It is stored with the checkpoints. */
    String checksum() {
        return UUID.nameUUIDFromBytes(REMEDY.matcher(text).replaceAll("").getBytes(UTF_8))
                .toString();
    }
}

package dev.braid.view.server.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.Refusal.Code;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may ask: anyone with the token, or, if there is none, programs on this machine. */
public final class Access {
    private static final int SHORTEST_TOKEN = 16;
    private static final Pattern LOCAL_NAME =
            Pattern.compile("localhost|127(?:\\.\\d{1,3}){3}|\\[(?:::|(?:0:){7})1]", Pattern.CASE_INSENSITIVE);

    private final byte @Nullable [] token;

    public Access(InetAddress address, @Nullable String token) {
        if (token == null && !address.isLoopbackAddress()) {
            throw new IllegalArgumentException("a server on " + address.getHostAddress()
                    + " can be reached from other machines, so it needs a token; give one, or listen on 127.0.0.1");
        }
        if (token != null && !token.matches("[!-~]{" + SHORTEST_TOKEN + ",}")) {
            throw new IllegalArgumentException(
                    "a token needs at least " + SHORTEST_TOKEN + " ASCII characters and no spaces");
        }
        this.token = token == null ? null : token.getBytes(UTF_8);
    }

    /** The arguments are the request's headers. */
    void check(String host, @Nullable String origin, @Nullable String authorization) {
        if (token != null) {
            if (authorization == null || !MessageDigest.isEqual(token, presented(authorization))) {
                throw new Refusal(Code.UNAUTHORIZED, "this server needs its token, as 'Authorization: Bearer TOKEN'");
            }
        } else if (!LOCAL_NAME.matcher(host).matches() || origin != null) {
            // A web page can reach loopback through its visitor's browser.
            throw new Refusal(
                    Code.FORBIDDEN,
                    "without a token, this server answers only requests to localhost that come from no web page");
        }
    }

    /** ksqlDB's clients know only Basic, so the token may be its password. */
    private static byte[] presented(String authorization) {
        String[] parts = authorization.strip().split(" +", 2);
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
            return parts[1].getBytes(UTF_8);
        }
        if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
            try {
                String credentials = new String(Base64.getDecoder().decode(parts[1]), UTF_8);
                return credentials.substring(credentials.indexOf(':') + 1).getBytes(UTF_8);
            } catch (IllegalArgumentException notBase64) {
                return new byte[0];
            }
        }
        return new byte[0];
    }
}

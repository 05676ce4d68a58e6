package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions of URLs, which only read their text. Text that is no URI has no parts, so each is null. */
@SuppressWarnings("serial") // A body is serialized only with its job.
final class UrlScalars {
    static final List<ScalarForm> FORMS = List.of(
            own(
                    "URL_DECODE_PARAM(text VARCHAR) VARCHAR",
                    "Without the escapes of a form's value",
                    a -> URLDecoder.decode(a.text(0), UTF_8)),
            own(
                    "URL_ENCODE_PARAM(text VARCHAR) VARCHAR",
                    "Escaped as a form's value, with `+` for a space",
                    a -> encoded(a.text(0))),
            own(
                    "URL_EXTRACT_FRAGMENT(url VARCHAR) VARCHAR",
                    "What follows `#`, decoded. Each of these is null if the text is no URL, or lacks that part",
                    a -> part(a, URI::getFragment)),
            own("URL_EXTRACT_HOST(url VARCHAR) VARCHAR", "The host", a -> part(a, URI::getHost)),
            own(
                    "URL_EXTRACT_PARAMETER(url VARCHAR, name VARCHAR) VARCHAR",
                    "The first value of that name in the query, decoded",
                    a -> part(a, url -> parameter(url, a.text(1)))),
            own("URL_EXTRACT_PATH(url VARCHAR) VARCHAR", "The path, decoded", a -> part(a, URI::getPath)),
            own(
                    "URL_EXTRACT_PORT(url VARCHAR) INT",
                    "The port, if it is stated",
                    a -> part(a, url -> url.getPort() < 0 ? null : url.getPort())),
            own(
                    "URL_EXTRACT_PROTOCOL(url VARCHAR) VARCHAR",
                    "The scheme, such as `https`",
                    a -> part(a, URI::getScheme)),
            own("URL_EXTRACT_QUERY(url VARCHAR) VARCHAR", "What follows `?`, decoded", a -> part(a, URI::getQuery)));

    private UrlScalars() {}

    private static @Nullable Object part(ScalarArguments a, Function<URI, @Nullable Object> reader) {
        try {
            return reader.apply(new URI(a.text(0)));
        } catch (URISyntaxException e) {
            return null;
        }
    }

    private static String encoded(String text) {
        String encoded = URLEncoder.encode(text, UTF_8);
        ComputedSizes.requireShort(encoded.length());
        return encoded;
    }

    /** The query is split before it is decoded, so a value may hold an escaped ampersand. A plus stays one. */
    private static @Nullable String parameter(URI url, String name) {
        if (url.getRawQuery() == null) {
            return null;
        }
        for (String entry : Splitter.on('&').split(url.getRawQuery().replace("+", "%2B"))) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(entry);
            if (URLDecoder.decode(parts.get(0), UTF_8).equals(name)) {
                return parts.size() == 1 ? "" : URLDecoder.decode(parts.get(1), UTF_8);
            }
        }
        return null;
    }
}

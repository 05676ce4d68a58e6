package dev.braid.e2e.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braid.e2e.Broker;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * An input stores its topics' ids, and stops if a topic has been made anew. A test's topics always have, on a new
 * broker that takes no id from a client. So a stored savepoint has a stand-in of the same length for each id.
 */
final class TopicIds {
    private TopicIds() {}

    /** Changes a savepoint that is about to be stored, and returns it. */
    static String hidden(String savepointUri, Broker broker) throws Exception {
        for (Map.Entry<String, String> id : standIns(broker).entrySet()) {
            replace(Path.of(URI.create(savepointUri)), id.getKey(), id.getValue());
        }
        return savepointUri;
    }

    /** Changes an unpacked savepoint to name this broker's topics, and returns it. */
    static String adopted(String savepoint, Broker broker) throws Exception {
        for (Map.Entry<String, String> id : standIns(broker).entrySet()) {
            replace(Path.of(savepoint), id.getValue(), id.getKey());
        }
        return savepoint;
    }

    private static Map<String, String> standIns(Broker broker) throws Exception {
        Map<String, String> standIns = new HashMap<>();
        for (var topic : broker.admin().listTopics().listings().get()) {
            standIns.put(
                    topic.topicId().toString(),
                    String.format(
                            Locale.ROOT, "id-of-a-topic-%08x", topic.name().hashCode()));
        }
        return standIns;
    }

    private static void replace(Path savepoint, String old, String replacement) throws Exception {
        Path metadata = savepoint.resolve("_metadata");
        Files.writeString(metadata, Files.readString(metadata, ISO_8859_1).replace(old, replacement), ISO_8859_1);
    }
}

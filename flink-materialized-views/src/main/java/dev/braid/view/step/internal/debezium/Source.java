package dev.braid.view.step.internal.debezium;

import java.io.Serializable;
import dev.braid.connect.debezium.internal.Binding;
import org.jspecify.annotations.Nullable;
import java.util.regex.Pattern;
import dev.braid.connect.debezium.internal.TableSpec;
/**
 * One table that is read in steps.
 *
 * @param collection its name in transaction markers, or null if that is the end of its topic's name
 */
public record Source<K, V>(TableSpec spec, Binding<K, V> binding, @Nullable String collection) implements Serializable {
    private static final Pattern NOT_IN_TOPICS = Pattern.compile("[^\\w.-]");

    public String topic() {
        return spec.topic();
    }

    boolean isNamed(String name) {
        return collection == null
                ? ("." + topic()).endsWith("." + NOT_IN_TOPICS.matcher(name).replaceAll("_"))
                : ("." + collection).endsWith("." + name);
    }
}

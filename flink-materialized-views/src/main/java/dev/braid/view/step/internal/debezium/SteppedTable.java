package dev.braid.view.step.internal.debezium;

import dev.braid.connect.debezium.spi.Binding;
import dev.braid.connect.debezium.spi.TableSpec;
import java.io.Serializable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One table that is read in steps.
 *
 * @param collection its name in transaction markers, or null if that is the end of its topic's name
 */
public record SteppedTable<K, V>(
        TableSpec spec, Binding<K, V> binding, @Nullable String collection) implements Serializable {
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

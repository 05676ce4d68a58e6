package dev.braid.flinksql;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;

/** A connector that a test hands to Flink as an object, so it needs neither a name to be found by nor options. */
public interface FactoryWithoutOptions extends Factory {
    @Override
    default String factoryIdentifier() {
        return getClass().getSimpleName();
    }

    @Override
    default Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    default Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}

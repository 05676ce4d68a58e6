package dev.braid.connect.debezium.spi;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.RowTime;
import dev.braid.connect.debezium.internal.ColumnEncoding;
import dev.braid.connect.debezium.internal.DeclaredColumns;
import dev.braid.connect.debezium.internal.Gaps;
import dev.braid.connect.spi.Names;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that was stated about one table.
 *
 * @param key the key's columns, or none to take the record's key as it is
 * @param components the columns of a row that is a Java record, or null if it takes them all
 * @param large the loose names of the columns that Debezium may leave out, or null if any may be
 * @param positions whether log positions are believed
 * @param time of an upsert, or null for its commit's
 */
public record TableSpec(
        String topic,
        List<String> key,
        DeclaredColumns types,
        @Nullable List<String> components,
        @Nullable Set<String> large,
        String placeholder,
        boolean positions,
        @Nullable RowTime<JsonRecord> time,
        Set<Trait> traits)
        implements Serializable {

    /** A setting of a table that is either on or off. */
    public enum Trait {
        /** A later snapshot may hold only some of its rows. */
        PARTIAL_SNAPSHOTS,
        /** It has no primary key, and its events are {@link KeylessChanges}. */
        KEYLESS,
        /** It feeds a view of SQL's change by change, so a record that names a transaction stops the job. */
        REFUSES_TRANSACTIONS
    }

    public static TableSpec of(String topic, @Nullable List<String> components) {
        if (topic.isBlank()) {
            throw new IllegalArgumentException("the topic of a Debezium table is empty");
        }
        return new TableSpec(
                topic,
                List.of(),
                DeclaredColumns.NONE,
                components,
                null,
                Gaps.DEFAULT_PLACEHOLDER,
                true,
                null,
                Set.of());
    }

    public TableSpec withKey(List<String> columns) {
        return new TableSpec(topic, columns, types, components, large, placeholder, positions, time, traits);
    }

    public TableSpec withType(String column, ColumnEncoding encoding) {
        return withTypes(types.with(column, encoding));
    }

    public TableSpec withOptional(List<String> columns) {
        return withTypes(types.withOptional(columns));
    }

    private TableSpec withTypes(DeclaredColumns declared) {
        return new TableSpec(topic, key, declared, components, large, placeholder, positions, time, traits);
    }

    public TableSpec withLarge(List<String> columns) {
        Set<String> names = Set.copyOf(columns.stream().map(Names::loose).toList());
        return new TableSpec(topic, key, types, components, names, placeholder, positions, time, traits);
    }

    public TableSpec withPlaceholder(String text) {
        return new TableSpec(topic, key, types, components, large, text, positions, time, traits);
    }

    public TableSpec withoutPositions() {
        return new TableSpec(topic, key, types, components, large, placeholder, false, time, traits);
    }

    public TableSpec withTime(@Nullable RowTime<JsonRecord> rowTime) {
        return new TableSpec(topic, key, types, components, large, placeholder, positions, rowTime, traits);
    }

    public TableSpec with(Trait trait) {
        Set<Trait> all = EnumSet.of(trait);
        all.addAll(traits);
        return new TableSpec(topic, key, types, components, large, placeholder, positions, time, all);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether Debezium was said to leave no column out. */
    public boolean keepsNoValues() {
        return large != null && large.isEmpty();
    }

    public ColumnEncoding declared(String column) {
        return types.encoding(column);
    }

    public boolean wants(String column) {
        String loose = Names.loose(column);
        return components == null || components.stream().map(Names::loose).anyMatch(loose::equals);
    }

    /** A component may lack its column, which old rows do after one is added; but a row that fills none is wrong. */
    public void requireColumns(Set<String> columns) {
        if (columns.stream().noneMatch(this::wants)) {
            throw new InputException("its columns are " + columns + ", and none of them is among " + components);
        }
    }
}

package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the declarations whose stored state has JSON text in the columns that a schema registry gives as nested. Uids
 * digest a relation's types, so the savepoint's tell which it was written with.
 */
final class TextColumns {
    private TextColumns() {}

    static List<Column> of(List<Column> columns) {
        ColumnType text = ColumnType.of(ColumnType.Kind.VARCHAR);
        return columns.stream()
                .map(column -> column.type().kind().isNested() ? new Column(column.name(), text) : column)
                .toList();
    }

    /** The script on the plans of a savepoint, with text in the columns in which that has it. */
    static Script restoring(Script script, StoredPlans plans) {
        Set<String> nested = script.subjects().withNestedColumns();
        Set<String> stored = new HashSet<>();
        for (Relation each : script.relations().stream()
                .filter(each -> nested.contains(each.id()))
                .toList()) {
            Relation asText = new Relation(
                    each.name(),
                    each.at(),
                    each.stream(),
                    of(each.columns()),
                    each.key(),
                    each.timed(),
                    each.source(),
                    null);
            if (plans.holds(asText.uid("stream") + "-in") || plans.holds(asText.uid("readers"))) {
                stored.add(each.id());
            }
        }
        // A table that is only looked up has its operators under the uid of the lookup.
        Script allText = stored.equals(nested) ? null : planOrNull(script, nested, plans);
        for (Relation each : allText == null ? List.<Relation>of() : allText.relations()) {
            if (each.derived() != null) {
                addStoredLookups(each, each.derived().plan(), plans, stored, new HashSet<>());
            }
        }
        stored.retainAll(nested);
        Script restored = stored.isEmpty() ? null : planOrNull(script, stored, plans);
        return restored != null ? restored : Script.plan(script.text(), script.subjects(), script.functions(), plans);
    }

    private static void addStoredLookups(
            Relation owner, Node node, StoredPlans plans, Set<String> tables, Set<Node> seen) {
        if (seen.add(node)) {
            if (node.op() instanceof Op.Lookup lookup && plans.holds(owner.uid(node))) {
                tables.add(lookup.table().name());
            }
            node.inputs().forEach(input -> addStoredLookups(owner, input, plans, tables, seen));
        }
    }

    private static @Nullable Script planOrNull(Script script, Set<String> asText, StoredPlans plans) {
        try {
            return Script.plan(script.text(), script.subjects().withText(asText), script.functions(), plans);
        } catch (SqlException needsNestedColumns) {
            return null;
        }
    }
}

package dev.braid.view.sql.internal.plan.model;

import dev.braid.view.sql.internal.code.RegisteredFunctions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a query may refer to: the relations that its script has created before it, and the user's functions. */
public interface ScriptCatalog {
    /** In the script's order. */
    List<Relation> relations();

    RegisteredFunctions functions();

    /** Whether {@code compute.errors} is {@code null} for the query that is being planned. */
    boolean computeErrorsGiveNull();

    /** By its name in any letter case. */
    default @Nullable Relation find(String name) {
        return relations().stream()
                .filter(relation -> relation.name().equalsIgnoreCase(name))
                .findAny()
                .orElse(null);
    }

    /** As {@link #find}, but a name that the script lacks is an {@link IllegalArgumentException}. */
    default Relation get(String name) {
        Relation relation = find(name);
        if (relation == null) {
            throw new IllegalArgumentException("the script has no stream, table or view " + name + "; it has "
                    + relations().stream().map(Relation::name).toList());
        }
        return relation;
    }
}

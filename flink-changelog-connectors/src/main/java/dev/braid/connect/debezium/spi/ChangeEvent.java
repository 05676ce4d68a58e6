package dev.braid.connect.debezium.spi;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.Event;
import dev.braid.engine.types.InferredTypes;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** One change to one table, with its columns decoded. */
@TypeInfo(ChangeEvent.StoredType.class)
public interface ChangeEvent {
    TypeInformation<ChangeEvent> TYPE = InferredTypes.of(ChangeEvent.class);

    /** An {@link #order}: the key had an earlier row, whose record may be gone. */
    long AFTER_GAP = -1;

    /** An {@link #order} in steps: it belongs to no transaction, and comes too late for the first step. */
    long LOOSE = -2;

    /** An {@link #order} in steps: it only says that a change of its time follows the loose row of its key. */
    long WITHDRAWN = -3;

    /** Null for a truncate. */
    @Nullable
    JsonRecord key();

    /** Null unless it is an upsert. Columns that Debezium left out are null, and are named in a field of their own. */
    @Nullable
    JsonRecord row();

    /** The position in the database's log or {@link dev.braid.table.Change#NO_VERSION}, until it is put in order. */
    long version();

    /** The commit time, or {@code Long.MIN_VALUE}. */
    long time();

    boolean snapshot();

    /** Whether Debezium left columns out of the row, known without parsing it. */
    boolean incomplete();

    /** Whether it is the delete or the create of a change of primary key. */
    boolean keyChange();

    /** The part of the transaction's id that all its records share. */
    @Nullable
    String transaction();

    /** Its place in that transaction, from 1. Outside steps it may be {@link #AFTER_GAP} instead. */
    long order();

    /** Whether it is a delete of which only the key is known. */
    boolean isTombstone();

    /** Whether a snapshot read the row, be it an incremental one. */
    boolean isRead();

    default boolean truncates() {
        return key() == null;
    }

    /** Throws for a truncate. */
    default String keyText() {
        return Objects.requireNonNull(key()).toString();
    }

    ChangeEvent withVersion(long newVersion);

    ChangeEvent withTime(long newTime);

    ChangeEvent withOrder(long newOrder);

    ChangeEvent withRow(JsonRecord newRow);

    /** This event, made the first change of a transaction with this id. */
    ChangeEvent inTransaction(String id);

    /** The same row as a change, and not as part of the table's initial contents. */
    ChangeEvent asChange();

    /** Has Flink serialize change events as the one class that implements them. */
    final class StoredType extends TypeInfoFactory<ChangeEvent> {
        @Override
        @SuppressWarnings("unchecked") // Every change event is an Event.
        public TypeInformation<ChangeEvent> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return (TypeInformation<ChangeEvent>) (TypeInformation<?>) InferredTypes.of(Event.class);
        }
    }
}

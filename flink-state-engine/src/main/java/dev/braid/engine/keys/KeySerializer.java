package dev.braid.engine.keys;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes {@link Key}s. It carries the user's key serializer only so that a restore can refuse a changed key type. */
public final class KeySerializer extends ValueSerializer<Key> {
    private static final long serialVersionUID = 1L;

    private final TypeSerializer<?> userSerializer;

    public KeySerializer(TypeSerializer<?> userSerializer) {
        this.userSerializer = userSerializer;
    }

    public TypeSerializer<?> userSerializer() {
        return userSerializer;
    }

    /** The refusal of keyed state that an operator of Flink's own has left under the uid of one of Braid's. */
    public static JobStoppedException foreignState() {
        return new JobStoppedException("Cannot restore: under this operator's uid the snapshot holds the state of one"
                + " of Flink's own operators, such as connect().process(), and Braid stores keys and timers in"
                + " another form. To move the state of intervalJoin or connect().process() over, call"
                + " StateTakeover.prepare(env) just before execute(), and start from a canonical savepoint. A new uid"
                + " with --allowNonRestoredState also starts, but with this operator's state empty and the sources"
                + " where they were");
    }

    private static JobStoppedException stateOfFlinkSql() {
        return new JobStoppedException("Cannot restore: the snapshot holds this operator's state as Flink SQL's own"
                + " operator wrote it, and Braid stores it in another form. To carry it over, start from a canonical"
                + " savepoint with braid.flink-sql.take-over set to true or, in a job that ends in env.execute(), call"
                + " StateTakeover.prepare(env) just before that. To go on with Flink's operators, set"
                + " braid.flink-sql.enabled to false");
    }

    @Override
    public void serialize(Key key, DataOutputView target) throws IOException {
        key.write(target);
    }

    @Override
    public Key deserialize(DataInputView source) throws IOException {
        return Key.read(source);
    }

    @Override
    protected Object identity() {
        return userSerializer;
    }

    @Override
    public TypeSerializerSnapshot<Key> snapshotConfiguration() {
        return new Snapshot().of(userSerializer);
    }

    /** Named in stored state: never move or rename it. */
    public static class Snapshot extends WrapperSnapshot<Key> {
        public Snapshot() {
            super("key", 1);
        }

        @Override
        protected TypeSerializer<Key> restore(List<TypeSerializer<?>> nested) {
            return new KeySerializer(nested.get(0));
        }

        /** Throws, because Flink's own message would name only two serializers. */
        @Override
        protected TypeSerializerSchemaCompatibility<Key> whenForeign(TypeSerializerSnapshot<Key> old) {
            throw old.getClass().getName().startsWith("org.apache.flink.table.") ? stateOfFlinkSql() : foreignState();
        }

        @Override
        protected TypeSerializerSchemaCompatibility<Key> whenNestedChanged() {
            return TypeSerializerSchemaCompatibility.incompatible();
        }
    }
}
